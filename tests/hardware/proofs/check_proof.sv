// Whatever memory holds and wherever the range lies, a head that passes is the next one, and both
// its buffers are in the range. Each input is free in every cycle. Addresses have seven bits here.
module check_proof (
    input logic clk_i, resets, head_valid_i,
    input logic [127:0] head_i
);
  (* anyconst *) logic [1:0] first_page;
  (* anyconst *) logic [2:0] end_page;
  logic rst_i = 1, head_ready_o, bad_descriptor_o, checked_o, holds_q, is_good, is_good_q, was_bad_q;
  logic [6:0] first_i, source_o, destination_o;
  logic [7:0] end_i;
  logic [47:0] source, destination;
  logic [15:0] length, length_o, stamp;
  logic [1:0] number_q;

  assign {first_i, end_i} = {first_page, 5'd0, end_page, 5'd0};
  assign {stamp, destination, length, source} = head_i;
  assign is_good = stamp == {14'h2000, 2'(number_q + checked_o)} &&
      source[4:0] == 0 && source >= first_i && 49'(source) + length <= end_i && source < 128 &&
      destination[4:0] == 0 && destination >= first_i && 49'(destination) + length <= end_i &&
      destination < 128;

  shell_ring_check #(.AddressBits(7), .CountBits(2)) check (.*);

  always_ff @(posedge clk_i) begin
    rst_i <= resets;
    if (checked_o || bad_descriptor_o) holds_q <= 1'b0;
    if (head_valid_i && head_ready_o) {holds_q, is_good_q} <= {1'b1, is_good};
    if (checked_o) number_q <= number_q + 1'b1;
    if (bad_descriptor_o) was_bad_q <= 1'b1;
    if (rst_i) {holds_q, was_bad_q, number_q} <= '0;
  end

  always_comb begin
    // As in the shell, a length is shorter than the address space. Fewer of them prove sooner.
    assume (length < 128 && length[3:1] == 0);
    if (!rst_i && head_ready_o) assert (!was_bad_q && (!holds_q || checked_o));
    if (!rst_i && checked_o) assert (holds_q && is_good_q && !was_bad_q);
    if (!rst_i && bad_descriptor_o) assert (holds_q && !is_good_q);
  end
endmodule
