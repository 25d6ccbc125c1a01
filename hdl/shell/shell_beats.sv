// Counts a length down in beats of 16 bytes, and describes the beat that is due. Every output is a
// register, since a stream's ready signal and all its bytes hang on them.
module shell_beats (
    input  logic        clk_i,
    input  logic        start_i,
    input  logic [23:0] length_i,
    input  logic        step_i,
    output logic        due_o,
    output logic        last_o,
    output logic [ 4:0] bytes_o,
    output logic [15:0] mask_o     // a bit for each of those bytes
);
  logic [19:0] whole_q;  // whole beats left, with the one that is due
  logic [3:0] tail, tail_q;
  logic ragged, few_given, few_left, is_short;

  assign tail = start_i ? length_i[3:0] : tail_q;
  assign ragged = tail != '0;
  assign few_given = length_i[23:5] == '0;
  assign few_left = whole_q[19:2] == '0;
  assign is_short = start_i ? few_given && !length_i[4] : few_left && whole_q[1:0] == 2'd1;

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      whole_q <= length_i[23:4];
      tail_q  <= length_i[3:0];
      due_o   <= length_i != '0;
      last_o  <= few_given && length_i[4] != ragged;
    end else if (step_i) begin
      whole_q <= whole_q - 1'b1;
      due_o   <= !last_o;
      last_o  <= few_left && whole_q[1:0] == (ragged ? 2'd1 : 2'd2);
    end
    if (start_i || step_i) begin
      bytes_o <= is_short ? {1'b0, tail} : 5'd16;
      mask_o  <= is_short ? ~(16'hffff << tail) : 16'hffff;
    end
  end
endmodule
