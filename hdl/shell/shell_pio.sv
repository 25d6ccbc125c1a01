// Stands where the DMA would: a queue each way, which the CPU fills and empties through registers.
module shell_pio #(
    parameter int Words = 16
) (
    input  logic        clk_i,
    input  logic        flush_i,

    input  logic        put_i,
    input  logic [31:0] put_data_i,
    output logic [ 4:0] room_o,
    input  logic        take_i,
    output logic [31:0] take_data_o,
    output logic [ 4:0] ready_o,

    output logic        in_valid_o,
    input  logic        in_ready_i,
    output logic [31:0] in_data_o,
    input  logic        out_valid_i,
    output logic        out_ready_o,
    input  logic [31:0] out_data_i
);
  logic put, stored, unused_ready;
  logic [31:0] oldest;

  assign put = put_i && room_o != '0;
  assign take_data_o = stored ? oldest : '0;

  always_ff @(posedge clk_i) begin
    if (flush_i) begin
      room_o  <= 5'(Words);
      ready_o <= '0;
    end else begin
      room_o  <= room_o + {4'b0, in_valid_o && in_ready_i} - {4'b0, put};
      ready_o <= ready_o + {4'b0, out_valid_i && out_ready_o} - {4'b0, take_i && stored};
    end
  end

  shell_fifo #(
      .Bits (32),
      .Depth(Words)
  ) u_in (
      .clk_i,
      .rst_i      (flush_i),
      .in_valid_i (put),
      .in_ready_o (unused_ready),
      .in_data_i  (put_data_i),
      .out_valid_o(in_valid_o),
      .out_ready_i(in_ready_i),
      .out_data_o (in_data_o)
  );

  shell_fifo #(
      .Bits (32),
      .Depth(Words)
  ) u_out (
      .clk_i,
      .rst_i      (flush_i),
      .in_valid_i (out_valid_i),
      .in_ready_o (out_ready_o),
      .in_data_i  (out_data_i),
      .out_valid_o(stored),
      .out_ready_i(take_i),
      .out_data_o (oldest)
  );
endmodule
