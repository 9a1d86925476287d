// Lines and tokens of the line-based graph formats.
#include "io/graph/builder.h"

#include <string.h>

char *mbs_graph_builder_next_line(mbs_graph_builder *builder, char **cursor, const char *comment_marks) {
    while (*cursor != nullptr) {
        char *line = *cursor, *end = line + strcspn(line, "\n");
        *cursor = *end != '\0' ? end + 1 : nullptr;
        *end = '\0';
        g_strchomp(line);
        builder->line_number++;
        line += strspn(line, " \t");
        if (*line != '\0' && strchr(comment_marks, *line) == nullptr) {
            return line;
        }
    }
    return nullptr;
}

char *mbs_next_token(char **cursor, const char *delimiters) {
    char *token = *cursor + strspn(*cursor, delimiters);
    if (*token == '\0') {
        return nullptr;
    }
    const bool is_quoted = *token == '"';
    token += is_quoted;
    char *end = token + strcspn(token, is_quoted ? "\"" : delimiters);
    *cursor = end + (*end != '\0');
    *end = '\0';
    return token;
}

const char *mbs_skip_comments(const char *text, const char *comment_marks) {
    for (;; text += strcspn(text, "\n")) {
        text += strspn(text, " \t\n");
        if (*text == '\0' || strchr(comment_marks, *text) == nullptr) {
            return text;
        }
    }
}

bool mbs_has_prefix(const char *text, const char *prefix) {
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

bool mbs_path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot != nullptr && g_ascii_strcasecmp(dot + 1, extension) == 0;
}
