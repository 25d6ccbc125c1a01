// What SHA-1 and SHA-256 share: the round counter, the working variables and the chaining value.
//
// A round takes three cycles, and one starts in each. The first takes or expands a message word
// (`step_o`), the second adds the round's constant to it (`round_o` is its number), and the third
// keeps `work_i`. One more cycle a block adds the working variables to the chaining value.
module sha_frame #(
    parameter int Rounds = 64,
    parameter int Words = 8,
    parameter logic [32*Words-1:0] Initial = '0
) (
    input logic clk_i,
    input logic rst_i,

    input  logic word_valid_i,
    output logic word_ready_o,
    output logic busy_o,

    input  logic                init_i,
    input  logic [Words-1:0]    state_write_i,
    input  logic [31:0]         state_word_i,
    output logic [32*Words-1:0] state_o,

    output logic                step_o,
    output logic [6:0]          round_o,
    output logic [32*Words-1:0] work_o,
    input  logic [32*Words-1:0] work_i
);
  localparam logic [6:0] LastInputRound = 7'd15;
  localparam logic [6:0] LastRound = 7'(Rounds - 1);

  logic [6:0] count_q;
  logic expanding_q;
  logic [1:0] valid_q, last_q;
  logic fold_q;
  logic load, last;

  assign load = init_i || state_write_i != '0;
  assign step_o = expanding_q || (word_ready_o && word_valid_i);
  assign last = count_q == LastRound;
  assign busy_o = valid_q != '0 || fold_q;

  always_ff @(posedge clk_i) begin
    if (step_o) count_q <= last ? '0 : count_q + 7'd1;
    if (step_o && count_q == LastInputRound) {word_ready_o, expanding_q} <= 2'b01;
    if (last) expanding_q <= 1'b0;
    // The cycle in which neither is high leaves room for the addition.
    if (last_q[0]) word_ready_o <= 1'b1;
    round_o <= count_q;
    valid_q <= {valid_q[0], step_o};
    last_q  <= {last_q[0], last};
    fold_q  <= last_q[1] || load;

    if (rst_i) begin
      count_q <= '0;
      {word_ready_o, expanding_q} <= 2'b10;
      {valid_q, last_q, fold_q} <= '0;
    end
  end

  // A load clears the working variables and then adds, which copies the chaining value to them
  // without another multiplexer.
  genvar g;
  generate
    for (g = 0; g < Words; g++) begin : gen_word
      logic [31:0] state_q, work_q, sum;

      assign sum = state_q + work_q;
      assign state_o[32*g+:32] = state_q;
      assign work_o[32*g+:32] = work_q;

      always_ff @(posedge clk_i) begin
        if (init_i) state_q <= Initial[32*g+:32];
        else if (state_write_i[g]) state_q <= state_word_i;
        else if (fold_q) state_q <= sum;

        if (load) work_q <= '0;
        else if (fold_q) work_q <= sum;
        else if (valid_q[1]) work_q <= work_i[32*g+:32];
      end
    end
  endgenerate
endmodule
