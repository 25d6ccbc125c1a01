#include "proof.h"

#include "../core/options.h"
#include "../core/record.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REST_US 20000

static uint64_t at_start;

static FILE *open_count(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        skip("%s cannot be read: %s. Correct the engine's proof in the lab file.", path,
             strerror(errno));
    return file;
}

/* Over all CPUs, and all the lines that have `name` for their number or in their description. */
static uint64_t interrupts(const char *name)
{
    FILE *table = open_count("/proc/interrupts");
    char *line = NULL;
    size_t room = 0, cpus = 0;
    if (getline(&line, &room, table) > 0)
        for (char *at = line; (at = strstr(at, "CPU")); at++)
            cpus++;
    bool is_number = !name[strspn(name, "0123456789")], is_found = false;
    uint64_t total = 0;
    while (getline(&line, &room, table) > 0) {
        char *rest = line, *number = strsep(&rest, ":");
        uint64_t count = 0;
        for (size_t cpu = 0; rest && cpu < cpus; cpu++)
            count += strtoull(rest, &rest, 10);
        if (rest &&
            (is_number ? !strcmp(number + strspn(number, " "), name) : !!strstr(rest, name))) {
            total += count;
            is_found = true;
        }
    }
    free(line);
    fclose(table);
    if (!is_found)
        skip("/proc/interrupts has no line for %s. Load the driver, or correct `interrupt`.", name);
    return total;
}

static uint64_t number_in(const char *path)
{
    FILE *file = open_count(path);
    uint64_t value;
    if (fscanf(file, "%" SCNu64, &value) != 1)
        skip("%s does not begin with a number. Correct `counter`.", path);
    fclose(file);
    return value;
}

static bool has_proof(void)
{
    return has_option("interrupt") || has_option("counter");
}

static uint64_t count_now(void)
{
    return has_option("interrupt") ? interrupts(option_text("interrupt"))
                                   : number_in(option_text("counter"));
}

void proof_record_at_rest(void)
{
    static bool is_recorded;
    if (!has_proof() || is_recorded)
        return;
    uint64_t before = count_now();
    usleep(REST_US);
    record_count("proof_at_rest", count_now() - before);
    is_recorded = true;
}

void proof_start(void)
{
    if (has_proof())
        at_start = count_now();
}

void proof_record(void)
{
    if (has_proof())
        record_count("proof_count", count_now() - at_start);
}
