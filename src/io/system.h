// File system calls that GLib lacks. On Windows, locks and free space are stubs.
#pragma once

#include <stdio.h>

// Locks a file that is open for writing, until it is closed or the process exits. Returns false
// only if another process holds the lock.
bool mbs_file_lock(FILE *file);

// Locks a file or directory until mbs_path_unlock(*descriptor) or the process exits. Returns false
// only if another open descriptor holds the lock and `wait` is false.
bool mbs_path_lock(const char *path, bool wait, int *descriptor);

// Accepts -1.
void mbs_path_unlock(int descriptor);

// Whether nothing holds mbs_path_lock on `path`. False on a file system without locks.
bool mbs_path_is_unlocked(const char *path);

// Whether two paths name one file, through any links. Neither needs to exist.
bool mbs_paths_are_equivalent(const char *path, const char *other_path);

// Flushes a file to durable storage.
void mbs_file_sync(const char *path);

// Returns the target of a symbolic link, or a copy of any other path. Free with g_free.
char *mbs_file_resolve_symlink(const char *path);

// Returns the free bytes on the directory's file system, or infinity if unknown.
double mbs_get_free_disk_space(const char *directory);
