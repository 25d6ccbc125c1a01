#include "options.h"

#include "record.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>

static char **options;

void options_use(char **words)
{
    options = words;
}

/* A secret comes as the variable agent_NAME, since anyone can read a command line. */
static const char *find(const char *name)
{
    size_t length = strlen(name);
    for (char **word = options; *word; word++)
        if (!strncmp(*word, name, length) && (*word)[length] == '=')
            return *word + length + 1;
    char variable[64] = "agent_";
    return getenv(strncat(variable, name, sizeof variable - sizeof "agent_"));
}

bool has_option(const char *name)
{
    return find(name);
}

const char *option_text(const char *name)
{
    const char *text = find(name);
    if (!text)
        fail("the option %s= is missing", name);
    return text;
}

uint64_t option_count(const char *name)
{
    const char *text = option_text(name);
    if (!*text || text[strspn(text, "0123456789")])
        fail("%s=%s is not a whole number", name, text);
    return strtoull(text, NULL, 10);
}

size_t option_hex(const char *name, uint8_t *bytes, size_t room)
{
    const char *text = find(name);
    size_t length = 0;
    if (text && *text && !OPENSSL_hexstr2buf_ex(bytes, room, &length, text, '\0'))
        fail("%s= must be at most %zu bytes in hexadecimal", name, room);
    return length;
}
