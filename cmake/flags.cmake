# Contraction to fused multiply-adds would make the bits depend on the processor.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
                    -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings
                    -Wno-missing-field-initializers)
if(MBSOUP_WERROR)
  add_compile_options(-Werror)
endif()
if(MBSOUP_SANITIZE)
  add_compile_options(-fsanitize=${MBSOUP_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${MBSOUP_SANITIZE})
endif()
add_compile_definitions(_XOPEN_SOURCE=700)
include_directories(include)
