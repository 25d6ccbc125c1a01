/* Reads or writes one word of physical memory, for boards that have no devmem. */
#include "data.h"
#include "options.h"
#include "record.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

COMMAND(physical)
{
    uint64_t address = option_count("address"), page = (uint64_t)sysconf(_SC_PAGESIZE);
    int memory = open_file(option_text("device"), O_RDWR | O_SYNC);
    uint8_t *mapped = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, memory,
                           (off_t)(address / page * page));
    if (mapped == MAP_FAILED)
        fail("%#llx cannot be mapped: %s", (unsigned long long)address, strerror(errno));
    volatile uint32_t *word = (volatile uint32_t *)(mapped + address % page);
    if (has_option("value"))
        *word = (uint32_t)option_count("value");
    else
        record_count("value", *word);
}
