// The reading half, between a driver that may write any doorbell, and a DMA and a stream that may
// take any time. Each input is free in every cycle.
module fetch_proof (
    input logic clk_i, resets, may_read_head_i, checks, has_text, read_ends, in_ends,
    input logic [1:0] rung_i
);
  localparam logic [15:0] Base = 16'h1000, Source = 16'h6000;

  logic rst_i = 1, running_i = 0, read_free_i, in_free_i, checked_i, may_ask_o, read_head_o;
  logic read_start_o, in_start_o, in_is_head_o, was_body_q;
  logic [15:0] read_address_o, read_length_o;
  logic [16:0] in_length_o;
  logic [1:0] heads_o, unchecked_q, packets_q;
  logic [2:0] unstreamed_q, stalled_q;
  logic reads_body, reads_text, has_work;

  shell_ring_fetch #(.AddressBits(16), .Entries(2), .Ahead(2)) fetch (
      .base_i(Base), .source_i(Source), .length_i(has_text ? 16'd64 : 16'd0), .*);

  // A head is checked only after it has been asked for.
  assign checked_i = checks && unchecked_q != 0;
  assign reads_text = read_start_o && was_body_q;
  assign reads_body = read_start_o && !was_body_q && !read_head_o;
  assign has_work = packets_q != 0 || was_body_q || unstreamed_q != 0;

  always_ff @(posedge clk_i) begin
    {rst_i, running_i} <= {resets, !resets};
    read_free_i <= read_start_o ? read_length_o == 0 : read_free_i || read_ends;
    in_free_i <= !in_start_o && (in_free_i || in_ends);
    if (read_start_o) was_body_q <= reads_body;
    unchecked_q <= unchecked_q + 2'(read_head_o) - 2'(checked_i);
    packets_q <= packets_q + 2'(checked_i) - 2'(reads_body);
    unstreamed_q <= unstreamed_q + 3'(read_head_o || reads_body) - 3'(in_start_o);
    stalled_q <= has_work && read_free_i && in_free_i && !read_start_o ? stalled_q + 1'b1 : '0;
    if (rst_i) begin
      {was_body_q, unchecked_q, packets_q, unstreamed_q, stalled_q} <= '0;
      {read_free_i, in_free_i} <= '1;
    end
  end

  always_comb begin
    if (!rst_i) begin
      // A transfer starts only when the one before has been handed over.
      if (read_start_o) assert (read_free_i);
      if (in_start_o) assert (in_free_i && unstreamed_q != 0);
      // Heads are read in their order, a body only for a head that has passed, and then its text.
      if (read_head_o) begin
        assert (may_ask_o && !was_body_q);
        assert ({read_address_o, read_length_o} == {Base + {heads_o[0], 6'd0}, 16'd16});
      end
      if (reads_body) begin
        assert (packets_q != 0 && read_length_o == 48 && (read_address_o & ~16'd64) == Base + 16);
      end
      if (reads_text) assert (read_address_o == Source && (read_length_o & ~16'd64) == 0);
      // With work in hand, it waits only for others.
      assert (stalled_q < 6);
    end
  end
endmodule
