// Wraps one Verilated design for the C transport. It is compiled into the design's library.
#include "model.h"

#include <cstring>
#include <memory>
#include <new>

#include "Vaccel_top.h"

namespace
{

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bus words are copied as bytes");

constexpr unsigned bus_bytes = sizeof(Vaccel_top::m_axi_rdata);
constexpr unsigned slave_error = 2;
constexpr unsigned write_back = 0xf;

struct Design {
    VerilatedContext context;
    std::unique_ptr<Vaccel_top> top;

    Design()
    {
        // Registers power up with arbitrary values, but the same ones every time.
        context.randReset(2);
        context.randSeed(1);
        context.threads(1);
        top = std::make_unique<Vaccel_top>(&context);
        top->s_axil_wstrb = 0xf;
        top->s_axil_bready = top->s_axil_rready = 1;
        top->m_axi_rid = top->m_axi_bid = 0;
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

void tick(void *design, sim_pins *pins)
{
    Vaccel_top &top = *static_cast<Design *>(design)->top;
    drive(top, *pins);
    top.clk_i = 0;
    top.eval();
    top.clk_i = 1;
    top.eval();
    sample(top, *pins);
}

} // namespace

extern "C" __attribute__((visibility("default"))) const sim_model SIM_MODEL_SYMBOL = {
    bus_bytes, 8 * sizeof(Vaccel_top::m_axi_araddr), create, destroy, tick,
};
