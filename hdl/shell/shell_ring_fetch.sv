// Has the DMA read heads, bodies and texts, and tells the input stream which of them comes next.
module shell_ring_fetch #(
    parameter int AddressBits = 32,
    parameter int Entries = 256,
    parameter int Ahead = 8  // heads that may be read before the first one's text
) (
    input  logic                     clk_i,
    input  logic                     rst_i,
    input  logic                     running_i,
    input  logic [  AddressBits-1:0] base_i,
    input  logic [$clog2(Entries):0] rung_i,
    output logic [$clog2(Entries):0] heads_o,  // that have been asked for
    output logic                     may_ask_o,  // for one more

    input  logic                     may_read_head_i,
    output logic                     read_head_o,  // in the cycle of its start
    input  logic                     checked_i,
    input  logic [  AddressBits-1:0] source_i,
    input  logic [             15:0] length_i,

    input  logic                     read_free_i,
    output logic                     read_start_o,
    output logic [  AddressBits-1:0] read_address_o,
    output logic [             15:0] read_length_o,

    input  logic                     in_free_i,
    output logic                     in_start_o,
    output logic [             16:0] in_length_o,
    output logic                     in_is_head_o
);
  `include "shell_registers.svh"

  localparam int IndexBits = $clog2(Entries);
  localparam int HeadBytes = ShellDescriptorHeadBytes, BodyBytes = ShellDescriptorBytes - HeadBytes;

  logic [IndexBits-1:0] bodies_q;
  logic [$clog2(Ahead):0] ahead_q;
  logic [AddressBits-1:0] source;
  logic [15:0] length;
  logic [IndexBits+5:0] offset;
  logic [16:0] in_length;
  logic has_packet, has_transfer, text_is_next_q, wants_head_q, rested_q, may_start;
  logic reads_head, reads_body, reads_text;
  // `ahead_q` sees to it that this queue has room.
  logic unused_room;
  logic stream_has_room;

  shell_fifo #(
      .Bits (AddressBits + 16),
      .Depth(Ahead)
  ) u_packets (
      .clk_i,
      .rst_i,
      .in_valid_i (checked_i),
      .in_ready_o (unused_room),
      .in_data_i  ({source_i, length_i}),
      .out_valid_o(has_packet),
      .out_ready_i(read_start_o && text_is_next_q),
      .out_data_o ({source, length})
  );

  assign may_ask_o = wants_head_q || read_head_o;
  assign may_start = running_i && read_free_i && !read_start_o && rested_q && stream_has_room;
  assign reads_text = may_start && text_is_next_q;
  assign reads_head = may_start && !text_is_next_q && wants_head_q;
  assign reads_body = may_start && !text_is_next_q && !wants_head_q && has_packet;
  assign offset = wants_head_q ? {heads_o[IndexBits-1:0], 6'd0} : {bodies_q, 6'(HeadBytes)};

  // As `read_head_o`.
  logic body_q;

  always_ff @(posedge clk_i) begin
    {read_head_o, body_q} <= {reads_head, reads_body};
    read_start_o <= reads_head || reads_body || reads_text;
    read_address_o <= text_is_next_q ? source : base_i + AddressBits'(offset);
    read_length_o <= !running_i ? '0 : text_is_next_q ? length : 16'(wants_head_q ? HeadBytes : BodyBytes);
    // A cycle old, which is soon enough: no two starts are closer than three cycles.
    wants_head_q <= heads_o != rung_i && !ahead_q[$clog2(Ahead)] && may_read_head_i && !rst_i;
    rested_q <= !read_start_o;
    if (read_head_o) heads_o <= heads_o + 1'b1;
    if (body_q) bodies_q <= bodies_q + 1'b1;
    if (read_head_o != body_q) ahead_q <= read_head_o ? ahead_q + 1'b1 : ahead_q - 1'b1;
    if (read_start_o) text_is_next_q <= body_q;
    if (rst_i) {read_head_o, body_q, read_start_o, heads_o, bodies_q, ahead_q, text_is_next_q} <= '0;
  end

  // The engine gets a body and its text as one transfer.
  shell_fifo #(
      .Bits (1 + 17),
      .Depth(2 * Ahead)
  ) u_transfers (
      .clk_i,
      .rst_i,
      .in_valid_i (read_head_o || body_q),
      .in_ready_o (stream_has_room),
      .in_data_i  ({read_head_o, read_head_o ? 17'(HeadBytes) : 17'(BodyBytes) + 17'(length)}),
      .out_valid_o(has_transfer),
      .out_ready_i(in_start_o),
      .out_data_o ({in_is_head_o, in_length})
  );

  assign in_start_o  = running_i && has_transfer && in_free_i;
  assign in_length_o = has_transfer ? in_length : '0;

`ifdef FORMAL
  always_comb begin
    if (!rst_i && checked_i) assert (unused_room);
    if (!rst_i && (read_head_o || body_q)) assert (stream_has_room);
  end
`endif
endmodule
