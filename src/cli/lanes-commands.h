/* The commands of `lanes`. A new one is a function declared here and a row in lanes-commands.c. */
#pragma once

#include "lanes-invocation.h"

/* The command that @args begin with. @n_words is how many of them name it. */
const LanesCommand *lanes_commands_find (const char *const *args, guint *n_words, GError **error);

/* The words that may follow @group, or that may come first for NULL. */
GStrv lanes_commands_list_words (const char *group);

/* Lists the commands that begin with the word @group, or all for NULL. FALSE if there are none. */
gboolean lanes_commands_print_help (const char *group);

/* lanes-command-lanes.c */
LanesCommandFunc lanes_command_new;
LanesCommandFunc lanes_command_park;
LanesCommandFunc lanes_command_pause;
LanesCommandFunc lanes_command_resume;
LanesCommandFunc lanes_command_rm;

/* Prints the names of new lanes, with @wait each once it runs. If that fails, it removes those
 * that it has not printed. */
LANES_SUSPENDS gboolean lanes_present_new_lanes (LanesInvocation *invocation,
                                                 const char *const *names,
                                                 gboolean wait,
                                                 GError **error);

/* lanes-command-forks.c */
LanesCommandFunc lanes_command_fork;
LanesCommandFunc lanes_command_checkpoint;
LanesCommandFunc lanes_command_rollback;

/* lanes-command-list.c */
LanesCommandFunc lanes_command_list;
LanesCommandFunc lanes_command_show;
void lanes_print_lane_json (LanesBusLane *lane);

/* lanes-command-log.c */
LanesCommandFunc lanes_command_log;

/* lanes-command-history.c */
LanesCommandFunc lanes_command_export;
LanesCommandFunc lanes_command_history_list;
LanesCommandFunc lanes_command_history_limit;

/* lanes-command-demo.c */
LanesCommandFunc lanes_command_demo;

/* lanes-command-run.c */
LanesCommandFunc lanes_command_run;
LanesCommandFunc lanes_command_say;
LanesCommandFunc lanes_command_stop;
LanesCommandFunc lanes_command_retry;

/* lanes-command-tools.c */
LanesCommandFunc lanes_command_call;
LanesCommandFunc lanes_command_env;
LanesCommandFunc lanes_command_mcp;

/* lanes-command-approvals.c */
LanesCommandFunc lanes_command_approvals;
LanesCommandFunc lanes_command_approve;
LanesCommandFunc lanes_command_deny;
LanesCommandFunc lanes_command_answer;

/* lanes-command-hosts.c */
LanesCommandFunc lanes_command_host_add;
LanesCommandFunc lanes_command_host_budget;
LanesCommandFunc lanes_command_host_check;
LanesCommandFunc lanes_command_host_list;
LanesCommandFunc lanes_command_host_rm;

/* lanes-command-images.c */
LanesCommandFunc lanes_command_image_build;
LanesCommandFunc lanes_command_image_import;
LanesCommandFunc lanes_command_image_list;
LanesCommandFunc lanes_command_image_rm;
LanesCommandFunc lanes_command_image_save;

/* lanes-command-policy.c */
LanesCommandFunc lanes_command_policy_check;
LanesCommandFunc lanes_command_policy_list;
LanesCommandFunc lanes_command_sites;
LanesCommandFunc lanes_command_allow;
LanesCommandFunc lanes_command_block;

/* lanes-command-secret.c */
LanesCommandFunc lanes_command_secret_set;
LanesCommandFunc lanes_command_secret_list;
LanesCommandFunc lanes_command_secret_rm;

/* lanes-command-files.c */
LanesCommandFunc lanes_command_copy_in;
LanesCommandFunc lanes_command_diff;
LanesCommandFunc lanes_command_copy_out;
LanesCommandFunc lanes_command_verify;

/* lanes-command-budget.c */
LanesCommandFunc lanes_command_front;
LanesCommandFunc lanes_command_memory;
LanesCommandFunc lanes_command_pool;
LanesCommandFunc lanes_command_disk;

/* lanes-command-daemon.c */
gboolean lanes_print_findings (GVariant *findings, gboolean json); /* FALSE if one is an error */
LanesCommandFunc lanes_command_budget;
LanesCommandFunc lanes_command_doctor;
LanesCommandFunc lanes_command_shutdown;
