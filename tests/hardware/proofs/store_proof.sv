// The writing half, before a stream and a memory that may take any time, and may answer with an
// error. Each input is free in every cycle.
module store_proof (
    input logic clk_i, resets, reserves, checks, has_text, out_ends, issues, write_ends, responds,
    input logic bus_error_i
);
  localparam logic [15:0] Base = 16'h5000, Destination = 16'h6000;

  logic rst_i = 1, running_i = 0, has_room_o, reserve_i, checked_i, out_free_i, out_start_o;
  logic write_free_i, write_start_o, burst_issued_i, burst_written_i;
  logic [15:0] out_length_o, write_address_o, write_length_o;
  logic [1:0] done_o, done_q, reserved_q, packets_q, under_way_q, is_completion_q;
  logic [2:0] outputs_ahead_q, stalled_q;
  logic odd_checked_q, odd_written_q, text_is_next_q, issued_q, stored_q, stored_before_q;
  logic writes_completion;

  // Every other packet has another destination, which shows the order.
  shell_ring_store #(.AddressBits(16), .Entries(2), .Depth(2), .Bursts(2)) store (
      .base_i(Base), .destination_i(Destination + {odd_checked_q, 6'd0}),
      .length_i(has_text ? 16'd64 : 16'd0), .out_address_o(), .*);

  assign reserve_i = reserves && has_room_o;
  assign checked_i = checks && reserved_q != 0;
  // A burst needs its words, so the stream must have come to that transfer.
  assign burst_issued_i = issues && !write_free_i && under_way_q != 2 && !issued_q && !outputs_ahead_q[2];
  assign burst_written_i = responds && under_way_q > 2'(issued_q);
  assign writes_completion = write_start_o && !text_is_next_q;

  always_ff @(posedge clk_i) begin
    // The shell halts in the cycle after an error.
    {rst_i, running_i} <= resets || bus_error_i ? 2'b10 : 2'b01;
    out_free_i <= !out_start_o && (out_free_i || out_ends);
    write_free_i <= write_start_o ? write_length_o == 0 :
        write_free_i || (burst_issued_i && (text_is_next_q || write_ends));
    reserved_q <= reserved_q + 2'(reserve_i) - 2'(checked_i);
    packets_q <= packets_q + 2'(checked_i) - 2'(writes_completion);
    outputs_ahead_q <= outputs_ahead_q + 3'(out_start_o) - 3'(write_start_o && write_length_o != 0);
    if (checked_i) odd_checked_q <= !odd_checked_q;
    if (writes_completion) odd_written_q <= !odd_written_q;
    if (write_start_o) text_is_next_q <= !text_is_next_q;

    issued_q <= burst_issued_i;
    under_way_q <= under_way_q + 2'(burst_issued_i) - 2'(burst_written_i);
    if (burst_written_i) is_completion_q <= is_completion_q >> 1;
    if (burst_issued_i && under_way_q == 2'(burst_written_i)) is_completion_q[0] <= text_is_next_q;
    else if (burst_issued_i) is_completion_q[1] <= text_is_next_q;
    stored_q <= burst_written_i && is_completion_q[0] && !bus_error_i;
    {stored_before_q, done_q} <= {stored_q, done_o};
    stalled_q <= packets_q != 0 && write_free_i && !write_start_o ? stalled_q + 1'b1 : '0;

    if (rst_i) begin
      {reserved_q, packets_q, under_way_q, outputs_ahead_q, stalled_q, done_q} <= '0;
      {odd_checked_q, odd_written_q, issued_q, stored_q, stored_before_q} <= '0;
      {out_free_i, write_free_i, text_is_next_q} <= '1;
    end
  end

  always_comb begin
    if (!rst_i) begin
      // A transfer starts only when the one before has been handed over.
      if (write_start_o) assert (write_free_i && packets_q != 0);
      if (out_start_o) assert (out_free_i && (out_length_o == 16 || out_length_o == 64));
      // Each packet's output goes where its own head said, and then its completion.
      if (write_start_o && text_is_next_q) begin
        assert (write_address_o == Destination + {odd_written_q, 6'd0});
      end
      if (writes_completion) begin
        assert ({write_address_o, write_length_o} == {Base + {odd_written_q, 4'd0}, 16'd16});
      end
      // A packet is done exactly when the memory has taken its completion.
      assert (done_o == 2'(done_q + stored_before_q));
      // With work in hand, it waits only for others.
      assert (stalled_q < 4);
    end
  end
endmodule
