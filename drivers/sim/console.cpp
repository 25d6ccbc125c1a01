// Keeps a design from the streams of the program that simulates it, which may carry data.
// This is compiled ahead of Verilator's own library, in one unit.
#include "console.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <string>
#include <unistd.h>

namespace
{

// A line for each cycle would fill a disk.
constexpr size_t most_logged_bytes = 4 << 20, most_line_bytes = 300;
size_t logged_bytes;
std::string line, last_line;

void append(const char *bytes, size_t length)
{
    static const char *path = std::getenv("OFFLOADBENCH_SIMULATION_LOG");
    static int log = path ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0666) : STDERR_FILENO;
    if (write(log, bytes, length) < 0)
        logged_bytes = most_logged_bytes;
}

ssize_t take(void *, const char *bytes, size_t length)
{
    if (logged_bytes < most_logged_bytes) {
        append(bytes, length);
        static const char cut[] = "\nThe rest is left out: the log has reached 4 MiB.\n";
        if ((logged_bytes += length) >= most_logged_bytes)
            append(cut, sizeof cut - 1);
    }
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\n')
            last_line = std::move(line), line.clear();
        else if (line.size() < most_line_bytes)
            line += bytes[i];
    }
    return length;
}

// Also reads as empty.
FILE *open_console()
{
    FILE *console = fopencookie(nullptr, "a+", {nullptr, take, nullptr, nullptr});
    setvbuf(console, nullptr, _IONBF, 0);
    return console;
}

FILE *console()
{
    static FILE *shared = open_console();
    return shared;
}

// measure/simulation_log.py looks for this line.
[[noreturn]] void end(const char *file, int number, const std::string &cause)
{
    std::string where = file && *file ? std::string(" at ") + file + ", line " : "";
    where += where.empty() ? "" : std::to_string(number);
    std::string text = "\nThe simulation ended" + where + ": " + cause + "\n";
    append(text.data(), text.size());
    throw SimulationEnded();
}

} // namespace

extern "C" FILE *__real_fopen(const char *path, const char *mode);

extern "C" FILE *__wrap_fopen(const char *path, const char *mode)
{
    for (const char *start : {"/dev/std", "/dev/fd/", "/proc/self/fd/"})
        if (!std::strncmp(path, start, std::strlen(start)))
            return open_console();
    return __real_fopen(path, mode);
}

extern "C" int __wrap_system(const char *command)
{
    std::fprintf(console(), "$system is not run: %s\n", command);
    return -1;
}

#undef stdin
#undef stdout
#undef stderr
#define stdin console()
#define stdout console()
#define stderr console()
#define VL_PRINTF(...) std::fprintf(console(), __VA_ARGS__)
#define VL_VPRINTF(format, arguments) std::vfprintf(console(), format, arguments)
#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL

#include "verilated.h"

void vl_finish(const char *file, int number, const char *)
{
    if (Verilated::threadContextp()->fatalOnError())
        end(file, number, "$finish");
}

// $fatal, $error and a failed assertion print their message first.
void vl_stop(const char *file, int number, const char *)
{
    size_t message = last_line.find("Assertion failed");
    message = message == std::string::npos ? message : last_line.find(": ", message);
    if (Verilated::threadContextp()->fatalOnError())
        end(file, number, message == std::string::npos ? "$stop" : last_line.substr(message + 2));
}

void vl_fatal(const char *file, int number, const char *, const char *message)
{
    end(file, number, message);
}
