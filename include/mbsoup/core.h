/// The version, errors, progress, the parameter table and named arrays.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The release that these headers belong to.
#define MBS_VERSION "0.1.0"

// -------------------------------------------------------------------------------------------------
// Failures are returned as an mbs_status; the library does not print or exit. That includes
// MBS_NO_MEMORY for the arrays of soups, histories and results. Dependencies are the exception
// when memory runs out: GLib, which allocates strings, paths and tables, aborts the process;
// OpenBLAS retries forever if it cannot map its 128 MiB buffer for a thread; and Jansson omits the
// JSON value. mbs_run_check compares a run's estimated memory with the process's limits.

/// Marks a symbol that the shared library exports.
#define MBS_API __attribute__((visibility("default")))

/// The result of every fallible call.
typedef enum [[nodiscard]] mbs_status {
    MBS_OK,             ///< Success.
    MBS_BAD_INPUT,      ///< An invalid argument, setting, file or directory.
    MBS_BLOWUP,         ///< The simulation diverged.
    MBS_NO_MEMORY,      ///< An allocation failed.
    MBS_CANCELLED,      ///< A callback requested cancellation.
    MBS_FAILURE,        ///< Any other failure, such as a full disk.
    MBS_NOT_APPLICABLE, ///< An analysis cannot run on this input; an experiment skips it.
} mbs_status;

/// The cause of a failure. Fallible calls take one as their last argument, which may be NULL.
typedef struct mbs_error {
    mbs_status status;
    char message[1024]; ///< One line of UTF-8, with no final full stop.
} mbs_error;

/// Fills `error` (if not NULL) from a printf format.
MBS_API void mbs_error_set(mbs_error *error, mbs_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/// Prepends formatted context, such as a file and line, and ": " to the message. `error` may be
/// NULL.
MBS_API void mbs_error_prefix(mbs_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/// Frees a string from mbs_experiment_format_json. `text` may be NULL.
MBS_API void mbs_string_free(char *text);

// -------------------------------------------------------------------------------------------------
// Progress reporting and cancellation for long-running calls.

/// A progress callback. Calls never overlap, but may come from any of the library's threads.
typedef struct mbs_progress {
    /// Receives the name of the running task and its completed fraction, in [0, 1].
    /// @return false to cancel the work.
    bool (*callback)(void *context, const char *task, double fraction);
    void *context;
} mbs_progress;

/// Invokes the callback, unless it or `progress` is NULL.
/// @return MBS_CANCELLED if the callback returns false.
MBS_API mbs_status mbs_progress_report(const mbs_progress *progress, const char *task, double fraction,
                                       mbs_error *error);

// -------------------------------------------------------------------------------------------------
// The parameter table. Each module declares its settings once, as rows, which drive defaults,
// validation, `--set`, INI files, sliders, stored metadata and the reference page.

/// The size in bytes of a text setting, and of a buffer that holds any formatted value.
enum { MBS_PARAM_TEXT_SIZE = 512 };

/// The value of a real setting that is derived from other settings; "auto" in text.
#define MBS_AUTO ((double)NAN)

/// The storage type of a setting.
typedef enum mbs_param_type {
    MBS_PARAM_INT,    ///< int32_t
    MBS_PARAM_REAL,   ///< double
    MBS_PARAM_CHOICE, ///< a zero-based `enum : int32_t`, with names in `choices`
    MBS_PARAM_TEXT,   ///< char[MBS_PARAM_TEXT_SIZE], empty by default
} mbs_param_type;

/// The `type` and `offset` of a row. A field whose type does not match fails to compile.
#define MBS_PARAM_FIELD(kind, type, field)                                                                             \
    MBS_PARAM_##kind, _Generic(((type *)0)->field, MBS_PARAM_STORAGE_##kind: offsetof(type, field))
#define MBS_PARAM_STORAGE_INT int32_t
#define MBS_PARAM_STORAGE_REAL double
#define MBS_PARAM_STORAGE_CHOICE int32_t
#define MBS_PARAM_STORAGE_TEXT char *

/// One setting. An array of rows is terminated by a row whose key is NULL.
typedef struct mbs_param {
    const char *key; ///< "section.name"
    mbs_param_type type;
    size_t offset;                 ///< Byte offset of its field in the values struct.
    double initial;                ///< The default. Only a row whose default is MBS_AUTO accepts it.
    double min, max;               ///< The allowed range of a number, inclusive.
    const char *help;              ///< A one-line description.
    const char *const *choices;    ///< NULL-terminated names of a choice's values.
    double slider_min, slider_max; ///< The slider's range; equal for no slider.
} mbs_param;

/// Rows that depend on the values: a struct that holds a model has that model's parameters.
typedef struct mbs_param_schema {
    /// As mbs_params_get_row, for the group's struct `values`.
    bool (*get_row)(const void *values, size_t index, mbs_param *param);
    /// Replaces the model. `first_line` is the line number of `text` in error messages.
    mbs_status (*set_model)(void *values, const char *text, int32_t first_line, mbs_error *error);
    /// Returns the model's text with its current parameter values, for free(), or NULL.
    char *(*format_model)(const void *values);
} mbs_param_schema;

/// The key of a model's whole text, which is the section [model] of a setup file.
#define MBS_PARAM_MODEL_KEY "model"

/// One module's rows, and the byte offset of its struct within the values struct. A table is an
/// array of groups, terminated by one whose `rows` is NULL.
typedef struct mbs_param_group {
    const mbs_param *rows;
    size_t offset;
    const mbs_param_schema *schema; ///< NULL if the rows are fixed.
} mbs_param_group;

/// Copies row `index` of a table to `param`, with its offset relative to the values struct.
/// @return false if `index` is past the last row.
MBS_API bool mbs_params_get_row(const mbs_param_group *table, size_t index, mbs_param *param);

/// As mbs_params_get_row, for the rows that apply to `values`: with a model's parameters, and
/// without the settings that it does not use. The row's strings may point into `values`.
MBS_API bool mbs_params_get_active_row(const mbs_param_group *table, const void *values, size_t index,
                                       mbs_param *param);

/// Sets every value to its default.
MBS_API void mbs_params_reset(const mbs_param_group *table, void *values);

/// Checks every value against its range.
MBS_API mbs_status mbs_params_check(const mbs_param_group *table, const void *values, mbs_error *error);

/// Finds a row by key, ignoring case. The error for an unknown key suggests the nearest key.
MBS_API mbs_status mbs_params_find(const mbs_param_group *table, const char *key, mbs_param *param, mbs_error *error);

/// As mbs_params_find, but also finds the parameters of a model in `values`.
MBS_API mbs_status mbs_params_find_active(const mbs_param_group *table, const void *values, const char *key,
                                          mbs_param *param, mbs_error *error);

/// Parses, validates and stores one value. On failure `values` is unchanged.
/// @param text A number, a fraction such as 1/8, "auto", a choice's name, or text.
MBS_API mbs_status mbs_params_set(const mbs_param_group *table, void *values, const char *key, const char *text,
                                  mbs_error *error);

/// Reads a number, or a choice's index.
MBS_API double mbs_param_get_number(const mbs_param *param, const void *values);

/// Checks and stores a number, or a choice's index.
MBS_API mbs_status mbs_param_set_number(const mbs_param *param, void *values, double number, mbs_error *error);

/// Formats a value as the shortest text that mbs_params_set parses back exactly.
MBS_API void mbs_param_format(const mbs_param *param, const void *values, char text[MBS_PARAM_TEXT_SIZE]);

// -------------------------------------------------------------------------------------------------
// Named, typed views of a result's numbers, so that a binding needs to mirror no structs.

/// The type of an array's elements.
typedef enum mbs_element_type : int32_t {
    MBS_UINT8,
    MBS_INT32,
    MBS_UINT32,
    MBS_INT64,
    MBS_FLOAT32,
    MBS_FLOAT64,
} mbs_element_type;

/// A contiguous row-major array that belongs to the object that returned it.
typedef struct mbs_array {
    const char *name;
    mbs_element_type type;
    const void *data;
    uint32_t rank;   ///< The number of entries of `shape` in use.
    size_t shape[4]; ///< The length of each axis.
} mbs_array;

/// Returns the size of an array's data.
MBS_API size_t mbs_array_count_bytes(const mbs_array *array);

#ifdef __cplusplus
}
#endif
