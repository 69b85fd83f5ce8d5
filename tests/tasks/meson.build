test('task-file', executable('test-task-file', 'test-task-file.c', dependencies: tasks_dep),
  suite: 'tasks',
  protocol: 'tap',
)
