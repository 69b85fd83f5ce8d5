/* Where Lanes keeps its files, and where its programs are. */
#pragma once

#include <gio/gio.h>

typedef enum
{
  LANES_FOLDER_CONFIG,         /* this instance's settings and policies */
  LANES_FOLDER_STATE,          /* this instance's history, keys and lane disks */
  LANES_FOLDER_RUNTIME,        /* this instance's sockets; gone after a reboot */
  LANES_FOLDER_SHARED_DATA,    /* images, shared by all instances */
  LANES_FOLDER_SHARED_RUNTIME, /* what XDG_RUNTIME_DIR should be for podman and libvirt */
} LanesFolder;

typedef enum
{
  LANES_PROGRAM_DAEMON,
  LANES_PROGRAM_WINDOW,
  LANES_PROGRAM_SCREEN,
  LANES_PROGRAM_NET,
  LANES_PROGRAM_HOST,
  LANES_PROGRAM_SLIDES,
  LANES_PROGRAM_KIT, /* a folder */
  LANES_PROGRAM_COMMAND,
  LANES_PROGRAM_SCHEMAS, /* the folder of the compiled GSettings schema */
} LanesProgram;

/* LANES_INSTANCE, or "default". */
const char *lanes_instance_name (void);
gboolean lanes_instance_check (GError **error);

/* The path of @name in @folder, or of the folder itself for NULL. Creates nothing. */
char *lanes_path (LanesFolder folder, const char *name);

/* Creates @folder for this user alone, and refuses one that another user owns. */
gboolean lanes_folder_ensure (LanesFolder folder, GError **error);

/* Removes @path and all below it without following links. Blocks. A missing path is no error. */
gboolean lanes_remove_tree (const char *path, GError **error);

/* In the build tree when this program runs from one, and otherwise where it was installed. */
char *lanes_program_path (LanesProgram program);

/* For a program that was sent to another machine: from now on the others are in @folder. */
void lanes_programs_move (const char *folder);

/* Sets the locale and the translations up. The first call of every program on the host. */
void lanes_init_locale (void);
