/* One batch of `packets`, at many sizes in one process, for counting. */
#include "../core/marks.h"
#include "../core/options.h"
#include "../workloads/traffic.h"

#include <stdlib.h>

/* The sizes are of the text; or, if the option `text` gives that, of the associated data. */
COMMAND(count_packets)
{
    struct traffic traffic;
    traffic_open(&traffic);
    size_t batch = option_count("batch"), passes = option_count("passes");
    for (char *sizes = (char *)option_text("sizes"); *sizes;) {
        size_t size = strtoul(sizes, &sizes, 10);
        size_t text = has_option("text") ? option_count("text") : size;
        traffic_make(&traffic, &text, 1, batch, has_option("text") ? size : 0);
        for (size_t pass = 0; pass < passes; pass++) {
            COUNT_FROM_HERE();
            traffic_run(&traffic, 0, batch);
            COUNT_TO_HERE();
        }
    }
    traffic_close(&traffic);
}
