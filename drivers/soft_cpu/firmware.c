/* Times the job that measure/sites/soft_cpu.py has left in memory, and halts. */
#include "ways.h"

struct job {
    uint32_t way, blocks, cycles;
    uint32_t key[4];
    uint32_t data[][4];
};

#define JOB ((struct job *)0x8000)

static uint32_t cycles(void)
{
    uint32_t now;
    __asm__ volatile("rdcycle %0" : "=r"(now) : : "memory");
    return now;
}

/* The CPU starts here, with its stack pointer set and its memory cleared. */
__attribute__((section(".text.start"))) void start(void)
{
    static const struct way *const ways[] = {&in_c, &through_registers, &through_instructions};
    struct way way = *ways[JOB->way];
    uint32_t(*block)[4] = JOB->data, (*end)[4] = block + JOB->blocks;
    way.set_key(JOB->key);
    uint32_t begun = cycles();
    do
        way.encrypt(*block);
    while (++block != end);
    JOB->cycles = cycles() - begun;
    __asm__ volatile("ebreak" : : : "memory");
}
