#include "io/system.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void mbs_file_sync(const char *path) {
    const int descriptor = g_open(path, O_RDWR, 0);
    if (descriptor >= 0) {
        g_fsync(descriptor);
        g_close(descriptor, nullptr);
    }
}

void mbs_path_unlock(int descriptor) {
    if (descriptor >= 0) {
        g_close(descriptor, nullptr);
    }
}

bool mbs_paths_are_equivalent(const char *path, const char *other_path) {
    GStatBuf stats, other_stats;
    const bool exists = g_stat(path, &stats) == 0, other_exists = g_stat(other_path, &other_stats) == 0;
    if (exists || other_exists) {
        return exists && other_exists && stats.st_dev == other_stats.st_dev && stats.st_ino == other_stats.st_ino;
    }
    g_autofree char *absolute = g_canonicalize_filename(path, nullptr);
    g_autofree char *other_absolute = g_canonicalize_filename(other_path, nullptr);
    g_autofree char *name = g_path_get_basename(absolute), *other_name = g_path_get_basename(other_absolute);
    g_autofree char *parent = g_path_get_dirname(absolute), *other_parent = g_path_get_dirname(other_absolute);
    return strcmp(name, other_name) == 0 && mbs_paths_are_equivalent(parent, other_parent);
}

#ifdef G_OS_UNIX
#include <sys/file.h>
#include <sys/statvfs.h>

bool mbs_file_lock(FILE *file) {
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(fileno(file), F_SETLK, &lock) == 0 || (errno != EACCES && errno != EAGAIN);
}

bool mbs_path_lock(const char *path, bool wait, int *descriptor) {
    *descriptor = g_open(path, O_RDONLY | O_CLOEXEC, 0);
    int result = 0;
    do {
        result = flock(*descriptor, wait ? LOCK_EX : LOCK_EX | LOCK_NB);
    } while (result != 0 && errno == EINTR);
    return result == 0 || errno != EWOULDBLOCK;
}

bool mbs_path_is_unlocked(const char *path) {
    const int descriptor = g_open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK, 0);
    const bool is_unlocked = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
    mbs_path_unlock(descriptor);
    return is_unlocked;
}

char *mbs_file_resolve_symlink(const char *path) {
    char *target = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, nullptr) : nullptr;
    return target != nullptr ? target : g_strdup(path);
}

double mbs_get_free_disk_space(const char *directory) {
    struct statvfs stats;
    return statvfs(directory, &stats) == 0 && stats.f_blocks > 0 ? (double)stats.f_bavail * (double)stats.f_frsize
                                                                 : INFINITY;
}
#else
bool mbs_path_lock(const char *, bool, int *descriptor) {
    *descriptor = -1;
    return true;
}

bool mbs_path_is_unlocked(const char *) {
    return false;
}

bool mbs_file_lock(FILE *) {
    return true;
}

char *mbs_file_resolve_symlink(const char *path) {
    return g_strdup(path);
}

double mbs_get_free_disk_space(const char *) {
    return INFINITY;
}
#endif
