#include "../core/meter.h"
#include "../core/options.h"
#include "../core/record.h"
#include "../engines/engine.h"

COMMAND(new_keys)
{
    struct task task = task_from_options();
    uint64_t start = wall_ns(), count = 0;
    do {
        struct session *session = session_open(&task);
        session->engine->close(session);
        count++;
    } while (wall_ns() - start < option_count("sample_ns"));
    record_seconds("seconds", wall_ns() - start);
    record_count("requests", count);
    record_count("bytes", count * task.key_bytes);
}
