#include "support/process.h"

GPid start_command(const char *const *command) {
    GPid child = 0;
    ck_assert(g_spawn_async(nullptr, (char **)command, nullptr,
                            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                            nullptr, nullptr, &child, nullptr));
    return child;
}

GPid pause_command(const char *const *command, bool (*reached)(const char *), const char *path) {
    const GPid child = start_command(command);
    do {
        int status = 0;
        kill(child, SIGCONT);
        g_usleep(1000);
        kill(child, SIGSTOP);
        waitpid(child, &status, WUNTRACED);
        ck_assert_msg(WIFSTOPPED(status), "the process exited before the condition on %s held", path);
    } while (!reached(path));
    return child;
}

int end_command(GPid child, int signal) {
    int status = 0;
    kill(child, signal);
    kill(child, SIGCONT);
    waitpid(child, &status, 0);
    return status;
}
