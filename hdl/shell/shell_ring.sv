// The descriptor and completion rings, and their registers. They turn each descriptor into
// transfers for the DMA and the two streams, which a request would start just once.
//
// A descriptor is read in two parts. Its head, with the addresses, comes several packets ahead and
// stays in the shell. Its body goes to the engine, just before the packet's text.
//
// All lengths are zero until `running_i`, since the shell starts every part with the rings' turn.
module shell_ring #(
    parameter int AddressBits = 32
) (
    input  logic                   clk_i,
    input  logic                   halted_i,
    input  logic                   running_i,
    output logic                   waits_o,
    output logic                   bad_descriptor_o,

    input  logic                   write_i,
    input  logic [            9:0] address_i,
    input  logic [           31:0] data_i,
    output logic [           31:0] status_o,
    output logic [            2:0] slot_o,

    // From memory, and from there into the input stream.
    input  logic                   read_free_i,
    output logic                   read_start_o,
    output logic [AddressBits-1:0] read_address_o,
    output logic [           15:0] read_length_o,
    input  logic                   in_free_i,
    output logic                   in_start_o,
    output logic [           16:0] in_length_o,
    output logic                   in_is_head_o,
    input  logic                   head_valid_i,
    output logic                   head_ready_o,
    input  logic [          127:0] head_i,

    // From the output stream, and from there to memory.
    input  logic                   out_free_i,
    output logic                   out_start_o,
    output logic [            7:0] out_address_o,
    output logic [           15:0] out_length_o,
    input  logic                   write_free_i,
    output logic                   write_start_o,
    output logic [AddressBits-1:0] write_address_o,
    output logic [           15:0] write_length_o,
    input  logic                   burst_issued_i,
    input  logic                   burst_written_i,
    input  logic                   bus_error_i
);
  `include "shell_registers.svh"

  localparam int Bits = AddressBits < ShellRingAddressBits ? AddressBits : ShellRingAddressBits;
  localparam int CountBits = $clog2(ShellRingEntries) + 1;
  localparam int Page = 12;

  // Only the bits of whole pages survive synthesis.
  // verilator lint_off UNUSEDSIGNAL
  logic [63:0] base_q, first_q, end_q;
  // verilator lint_on UNUSEDSIGNAL
  logic [CountBits-1:0] rung_q, heads, done;
  logic may_ask;

  always_ff @(posedge clk_i) begin
    if (write_i) begin
      case (address_i)
        ShellRingBase: base_q[31:0] <= data_i;
        ShellRingBase + 10'd1: base_q[63:32] <= data_i;
        ShellRingFirst: first_q[31:0] <= data_i;
        ShellRingFirst + 10'd1: first_q[63:32] <= data_i;
        ShellRingEnd: end_q[31:0] <= data_i;
        ShellRingEnd + 10'd1: end_q[63:32] <= data_i;
        ShellRingSlot: slot_o <= data_i[2:0];
        ShellRingDoorbell: rung_q <= data_i[CountBits-1:0];
        default: ;
      endcase
    end
    if (halted_i) rung_q <= '0;
  end

  // A doorbell that goes back must not end the turn while bursts are under way.
  always_ff @(posedge clk_i) waits_o <= (heads != done || may_ask || rung_q != done) && !halted_i;
  assign status_o = 32'(waits_o) << ShellStatusRingBusy | 32'(done) << ShellStatusRingDone;

  logic [Bits-1:0] source, destination, read_address, write_address;
  logic [15:0] length;
  logic checked, reads_head, has_room;

  assign read_address_o  = AddressBits'(read_address);
  assign write_address_o = AddressBits'(write_address);

  shell_ring_check #(
      .AddressBits(Bits),
      .CountBits  (CountBits)
  ) u_check (
      .rst_i(halted_i),
      .first_i({first_q[Bits-1:Page], Page'(0)}),
      .end_i({end_q[Bits:Page], Page'(0)}),
      .checked_o(checked),
      .source_o(source),
      .destination_o(destination),
      .length_o(length),
      .*
  );

  shell_ring_fetch #(
      .AddressBits(Bits),
      .Entries(ShellRingEntries)
  ) u_fetch (
      .rst_i(halted_i),
      .base_i({base_q[Bits-1:Page], Page'(0)}),
      .rung_i(rung_q),
      .heads_o(heads),
      .may_ask_o(may_ask),
      .checked_i(checked),
      .source_i(source),
      .length_i(length),
      .may_read_head_i(has_room),
      .read_head_o(reads_head),
      .read_address_o(read_address),
      .*
  );

  shell_ring_store #(
      .AddressBits(Bits),
      .Entries(ShellRingEntries)
  ) u_store (
      .rst_i(halted_i),
      .base_i({base_q[Bits-1:Page], Page'(0)} + Bits'(ShellRingEntries * ShellDescriptorBytes)),
      .reserve_i(reads_head),
      .has_room_o(has_room),
      .checked_i(checked),
      .destination_i(destination),
      .length_i(length),
      .done_o(done),
      .write_address_o(write_address),
      .*
  );
endmodule
