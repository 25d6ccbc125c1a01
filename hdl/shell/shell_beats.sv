// Counts a length down in beats of 16 bytes, and describes the beat that is due.
module shell_beats (
    input  logic        clk_i,
    input  logic        start_i,
    input  logic [23:0] length_i,  // holds until the last beat
    input  logic        step_i,
    output logic        due_o,
    output logic        last_o,
    output logic [ 4:0] bytes_o,
    output logic [15:0] mask_o     // a bit for each of those bytes
);
  logic [19:0] whole_q;  // whole beats left, with the one that is due
  logic ragged, short_q;

  assign ragged  = length_i[3:0] != '0;
  assign bytes_o = short_q ? {1'b0, length_i[3:0]} : 5'd16;
  assign mask_o  = short_q ? ~(16'hffff << length_i[3:0]) : 16'hffff;

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      whole_q <= length_i[23:4];
      due_o   <= length_i != '0;
      last_o  <= length_i[23:4] == (ragged ? 20'd0 : 20'd1);
      short_q <= length_i[23:4] == '0;
    end else if (step_i) begin
      whole_q <= whole_q - 1'b1;
      due_o   <= !last_o;
      last_o  <= whole_q == (ragged ? 20'd1 : 20'd2);
      short_q <= whole_q == 20'd1;
    end
  end
endmodule
