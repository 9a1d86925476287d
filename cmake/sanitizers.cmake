# What the sanitizers must be told about our libraries.
if(MBSOUP_SANITIZE MATCHES address)
  # Fontconfig never frees parts of the configuration that it loads once, and HDF5 loses internal
  # blocks when it rejects a damaged file.
  file(CONFIGURE OUTPUT generated/leaks.c CONTENT [[
#pragma GCC visibility push(default) // the runtime looks these up
#include <sanitizer/lsan_interface.h>
const char *__lsan_default_suppressions(void) { return "leak:libfontconfig\nleak:H5FL_\n"; }
const char *__lsan_default_options(void);
const char *__lsan_default_options(void) { return "print_suppressions=0"; }
]])
  target_sources(mbsoup_cli INTERFACE ${PROJECT_BINARY_DIR}/generated/leaks.c)
endif()

if(MBSOUP_SANITIZE MATCHES thread)
  # GLib's mutexes go straight to the kernel, so the sanitizer has to be told of them.
  file(CONFIGURE OUTPUT generated/mutexes.c CONTENT [[
#include <sanitizer/tsan_interface.h>
void __real_g_mutex_lock(void *), __real_g_mutex_unlock(void *);
void __wrap_g_mutex_lock(void *), __wrap_g_mutex_unlock(void *);
int __real_g_mutex_trylock(void *), __wrap_g_mutex_trylock(void *);
void __wrap_g_mutex_lock(void *m) { __real_g_mutex_lock(m); __tsan_acquire(m); }
void __wrap_g_mutex_unlock(void *m) { __tsan_release(m); __real_g_mutex_unlock(m); }
int __wrap_g_mutex_trylock(void *m) { return __real_g_mutex_trylock(m) && (__tsan_acquire(m), 1); }
]])
  target_sources(mbsoup_cli INTERFACE ${PROJECT_BINARY_DIR}/generated/mutexes.c)
  target_link_options(mbsoup_cli INTERFACE
                      LINKER:--wrap=g_mutex_lock,--wrap=g_mutex_unlock,--wrap=g_mutex_trylock)
endif()
