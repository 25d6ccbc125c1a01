/* The command line's `name=value` words. */
#ifndef AGENT_OPTIONS_H
#define AGENT_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `words` ends with NULL. */
void options_use(char **words);

bool has_option(const char *name);

/* These fail if the option is missing. */
const char *option_text(const char *name);
uint64_t option_count(const char *name);

/* Returns the number of bytes, which is zero if the option is missing. */
size_t option_hex(const char *name, uint8_t *bytes, size_t room);

/* `COMMAND(some_name) { ... }` in any file of the agent makes the command `some-name`. */
#define COMMAND(name)                                                                              \
    static void command_##name(void);                                                              \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        static struct command command = {#name, command_##name, NULL};                             \
        add_command(&command);                                                                     \
    }                                                                                              \
    static void command_##name(void)

struct command {
    const char *name;
    void (*run)(void);
    struct command *next;
};
void add_command(struct command *command);

#endif
