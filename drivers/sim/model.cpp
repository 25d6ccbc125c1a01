// Wraps one Verilated design for the C transport. It is compiled into the design's library.
#include "model.h"

#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <sstream>

#include "Vaccel_top.h"
#include "console.h"
#ifdef WAVEFORM
#include "verilated_vcd_c.h"
#endif

namespace
{

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bus words are copied as bytes");

constexpr unsigned bus_bytes = sizeof(Vaccel_top::m_axi_rdata);
constexpr unsigned slave_error = 2;
constexpr unsigned write_back = 0xf;
// Until the reset has reached a core, its registers hold anything, and it may complain of that.
constexpr uint64_t powering_up_cycles = 4;

struct Design {
    VerilatedContext context;
    std::unique_ptr<Vaccel_top> top;
    uint64_t cycle = 0;
    bool has_ended = false;
#ifdef WAVEFORM
    VerilatedVcdC waveform;
#endif

    Design()
    {
        // Registers power up with arbitrary values, but the same ones every time.
        context.randReset(2);
        context.randSeed(1);
        context.threads(1);
        take_arguments();
        top = std::make_unique<Vaccel_top>(&context);
#ifdef WAVEFORM
        context.traceEverOn(true);
        top->trace(&waveform, 99);
        waveform.open(std::getenv("OFFLOADBENCH_WAVEFORM"));
#endif
        top->s_axil_wstrb = 0xf;
        top->s_axil_bready = top->s_axil_rready = 1;
        top->m_axi_rid = top->m_axi_bid = 0;
    }

    // For $value$plusargs, one on each line.
    void take_arguments()
    {
        const char *given = std::getenv("OFFLOADBENCH_PLUSARGS");
        std::istringstream lines(given ? given : "");
        context.commandArgs(0, static_cast<const char **>(nullptr));
        for (std::string line; std::getline(lines, line);) {
            const char *argument = line.c_str();
            context.commandArgsAdd(1, &argument);
        }
    }

    void set_clock(bool level)
    {
        top->clk_i = level;
        top->eval();
#ifdef WAVEFORM
        waveform.dump(10 * cycle + 5 * level);
        // The agent ends at a fault without a word to us.
        waveform.flush();
#endif
    }
};

void drive(Vaccel_top &top, const sim_pins &pins)
{
    top.rst_i = pins.reset;

    const sim_register_pins &registers = pins.registers;
    top.s_axil_awvalid = top.s_axil_wvalid = registers.write_valid;
    top.s_axil_arvalid = registers.read_valid;
    top.s_axil_awaddr = top.s_axil_araddr = registers.address & 0x7fff;
    top.s_axil_wdata = registers.write_data;

    const sim_memory_pins &memory = pins.memory;
    top.m_axi_arready = memory.read.ready;
    top.m_axi_rvalid = memory.read_valid;
    top.m_axi_rlast = memory.read_last;
    top.m_axi_rresp = memory.read_error ? slave_error : 0;
    std::memcpy(&top.m_axi_rdata, memory.read_data, bus_bytes);
    top.m_axi_awready = memory.write.ready;
    top.m_axi_wready = memory.write_ready;
    top.m_axi_bvalid = memory.response_valid;
    top.m_axi_bresp = memory.response_error ? slave_error : 0;
}

void sample(const Vaccel_top &top, sim_pins &pins)
{
    pins.interrupt = top.irq_o;

    sim_register_pins &registers = pins.registers;
    registers.write_ready = top.s_axil_awready;
    registers.read_ready = top.s_axil_arready;
    registers.responded = top.s_axil_bvalid || top.s_axil_rvalid;
    registers.read_data = top.s_axil_rdata;

    sim_memory_pins &memory = pins.memory;
    memory.read.valid = top.m_axi_arvalid;
    memory.read.address = top.m_axi_araddr;
    memory.read.words = top.m_axi_arlen + 1u;
    memory.write.valid = top.m_axi_awvalid;
    memory.write.address = top.m_axi_awaddr;
    memory.write.words = top.m_axi_awlen + 1u;
    memory.is_cached = top.m_axi_arcache == write_back && top.m_axi_awcache == write_back;
    memory.write_valid = top.m_axi_wvalid;
    memory.write_last = top.m_axi_wlast;
    memory.write_strobes = top.m_axi_wstrb;
    std::memcpy(memory.write_data, &top.m_axi_wdata, bus_bytes);
}

void *create()
{
    return new (std::nothrow) Design;
}

void destroy(void *design)
{
    Verilated::threadContextp(&static_cast<Design *>(design)->context);
    delete static_cast<Design *>(design);
}

// A design that has ended answers nothing, like a fabric that has lost its configuration.
void tick(void *given, sim_pins *pins)
{
    Design &design = *static_cast<Design *>(given);
    if (design.has_ended)
        return;
    try {
        Verilated::threadContextp(&design.context);
        drive(*design.top, *pins);
        design.set_clock(false);
        if (design.cycle <= powering_up_cycles)
            design.context.fatalOnError(design.cycle == powering_up_cycles);
        design.set_clock(true);
        design.cycle++;
        sample(*design.top, *pins);
    } catch (const SimulationEnded &) {
        design.has_ended = true;
        *pins = sim_pins{};
    }
}

} // namespace

extern "C" __attribute__((visibility("default"))) const sim_model SIM_MODEL_SYMBOL = {
    bus_bytes, 8 * sizeof(Vaccel_top::m_axi_araddr), create, destroy, tick,
};
