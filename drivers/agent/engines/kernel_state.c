/* What the kernel says of its crypto drivers, and what our module says of its hardware. */
#include "../core/options.h"
#include "../core/record.h"
#include "kernel.h"

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const counters[] = {
    "bytes_in",     "bytes_out",          "compute_cycles",
    "setup_cycles", "input_stall_cycles", "output_stall_cycles",
    "mapped_bytes", "bounced_bytes",      "interrupts",
};
#define COUNTERS (sizeof counters / sizeof *counters)
static uint64_t at_start[COUNTERS];

size_t list_implementations(const char *name, struct implementation list[MAX_IMPLEMENTATIONS])
{
    FILE *table = fopen("/proc/crypto", "r");
    if (!table)
        skip("this kernel has no /proc/crypto. Build it with CONFIG_CRYPTO.");
    size_t count = 0;
    struct implementation entry = {0};
    bool usable = false;
    char line[256], field[16], value[DRIVER_NAME_BYTES];
    while (fgets(line, sizeof line, table) && count < MAX_IMPLEMENTATIONS) {
        if (line[0] == '\n' && usable)
            list[count++] = entry;
        if (sscanf(line, "%15s : %127s", field, value) != 2)
            continue;
        if (!strcmp(field, "name"))
            usable = !strcmp(value, name);
        else if (!strcmp(field, "driver"))
            strcpy(entry.driver, value);
        else if (!strcmp(field, "module"))
            strcpy(entry.module, value);
        else if (!strcmp(field, "priority"))
            entry.priority = atoi(value);
        else if (!strcmp(field, "refcnt"))
            entry.users = atoi(value);
        else if (!strcmp(field, "selftest"))
            usable &= !strcmp(value, "passed");
    }
    fclose(table);
    return count;
}

static uint64_t read_counter(const char *name)
{
    char pattern[128];
    snprintf(pattern, sizeof pattern, "/sys/bus/*/drivers/" OUR_MODULE "/*/counters/%s", name);
    glob_t found;
    FILE *file = glob(pattern, 0, NULL, &found) ? NULL : fopen(found.gl_pathv[0], "r");
    uint64_t value;
    if (!file || fscanf(file, "%" SCNu64, &value) != 1)
        fail("the module " OUR_MODULE " has no device. Look in the kernel's log.");
    fclose(file);
    globfree(&found);
    return value;
}

void module_clear_counters(void)
{
    if (!has_option("build_hash"))
        return;
    need_design(read_counter("build_hash"));
    for (size_t i = 0; i < COUNTERS; i++)
        at_start[i] = read_counter(counters[i]);
}

void module_record_counters(void)
{
    for (size_t i = 0; i < COUNTERS && has_option("build_hash"); i++)
        record_count(counters[i], read_counter(counters[i]) - at_start[i]);
}
