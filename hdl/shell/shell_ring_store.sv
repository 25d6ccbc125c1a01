// Has each packet's output written and then its completion, and counts those that are in memory.
module shell_ring_store #(
    parameter int AddressBits = 32,
    parameter int Entries = 256,
    parameter int Depth = 32,  // packets between the reading of a head and the writing of the output
    parameter int Bursts = 16  // that the DMA can have under way
) (
    input  logic                     clk_i,
    input  logic                     rst_i,
    input  logic                     running_i,
    input  logic [  AddressBits-1:0] base_i,
    output logic [$clog2(Entries):0] done_o,

    // A place is kept for each head that is read, so that no head ever waits.
    output logic                     has_room_o,
    input  logic                     reserve_i,
    input  logic                     checked_i,
    input  logic [  AddressBits-1:0] destination_i,
    input  logic [             15:0] length_i,

    input  logic                     out_free_i,
    output logic                     out_start_o,
    output logic [              7:0] out_address_o,
    output logic [             15:0] out_length_o,

    input  logic                     write_free_i,
    output logic                     write_start_o,
    output logic [  AddressBits-1:0] write_address_o,
    output logic [             15:0] write_length_o,
    input  logic                     burst_issued_i,
    input  logic                     burst_written_i,
    input  logic                     bus_error_i
);
  `include "shell_registers.svh"

  localparam int IndexBits = $clog2(Entries);
  localparam logic [15:0] CompletionBytes = 16'(ShellCompletionBytes);

  logic [$clog2(Depth):0] reserved_q;
  logic [2:0] unused_room;
  logic unused_filled;

  // The stream runs ahead of the addresses, so each has a queue of its own.

  logic [7:0] out_address;
  logic [15:0] out_length;
  logic [3:0] out_index_q;
  logic out_has_packet, out_is_empty, out_completes, out_text_is_over_q;

  assign out_completes = out_text_is_over_q || out_is_empty;
  assign out_start_o = running_i && out_has_packet && out_free_i;
  assign out_address_o = out_completes ? {out_index_q, 4'h0} : out_address;
  assign out_length_o = !out_has_packet ? '0 : out_completes ? CompletionBytes : out_length;

  shell_fifo #(
      .Bits (1 + 8 + 16),
      .Depth(Depth)
  ) u_outputs (
      .clk_i,
      .rst_i,
      .in_valid_i (checked_i),
      .in_ready_o (unused_room[0]),
      .in_data_i  ({length_i == '0, destination_i[7:0], length_i}),
      .out_valid_o(out_has_packet),
      .out_ready_i(out_start_o && out_completes),
      .out_data_o ({out_is_empty, out_address, out_length})
  );

  always_ff @(posedge clk_i) begin
    if (out_start_o) begin
      out_text_is_over_q <= !out_completes;
      if (out_completes) out_index_q <= out_index_q + 1'b1;
    end
    if (rst_i) {out_text_is_over_q, out_index_q} <= '0;
  end

  // The addresses

  logic [AddressBits-1:0] destination;
  logic [15:0] length;
  logic [IndexBits-1:0] index_q;
  logic has_packet, completes_q, releases;

  assign releases = write_start_o && completes_q;
  assign has_room_o = !reserved_q[$clog2(Depth)];

  shell_fifo #(
      .Bits (AddressBits + 16),
      .Depth(Depth)
  ) u_destinations (
      .clk_i,
      .rst_i,
      .in_valid_i (checked_i),
      .in_ready_o (unused_room[1]),
      .in_data_i  ({destination_i, length_i}),
      .out_valid_o(has_packet),
      .out_ready_i(releases),
      .out_data_o ({destination, length})
  );

  // Responses come in the order of their bursts, and a completion is one burst.
  logic was_completion, written_q;

  shell_fifo #(
      .Bits (1),
      .Depth(Bursts)
  ) u_bursts (
      .clk_i,
      .rst_i,
      .in_valid_i (running_i && burst_issued_i),
      .in_ready_o (unused_room[2]),
      .in_data_i  (!completes_q),
      .out_valid_o(unused_filled),
      .out_ready_i(written_q),
      .out_data_o (was_completion)
  );

  always_ff @(posedge clk_i) begin
    write_start_o <= running_i && has_packet && write_free_i && !write_start_o;
    write_address_o <= completes_q ? base_i | AddressBits'({index_q, 4'h0}) : destination;
    write_length_o <= !running_i ? '0 : completes_q ? CompletionBytes : length;
    if (write_start_o) completes_q <= !completes_q;
    if (releases) index_q <= index_q + 1'b1;
    if (reserve_i != releases) reserved_q <= reserve_i ? reserved_q + 1'b1 : reserved_q - 1'b1;
    written_q <= running_i && burst_written_i && !bus_error_i;
    if (written_q && was_completion) done_o <= done_o + 1'b1;
    if (rst_i) {write_start_o, completes_q, index_q, reserved_q, written_q, done_o} <= '0;
  end

`ifdef FORMAL
  always_comb begin
    if (!rst_i && checked_i) assert (&unused_room[1:0]);
    if (running_i && burst_issued_i) assert (unused_room[2]);
    if (!rst_i && written_q) assert (unused_filled);
  end
`endif
endmodule
