// Modular exponentiation by Montgomery multiplication, with a fixed window of four bits. The order
// and length of its steps depend only on the number of digits, never on a value.
module modexp_core #(
    parameter int MaxBits = 4096,
    // Each stage has two 16-bit multipliers. 22 divides the digits of the usual sizes with little
    // waste: 65 into 3 passes, 129 into 6 and 257 into 12.
    parameter int Stages = 22
) (
    input logic clk_i,
    input logic rst_i,

    // The key, which changes only while `busy_o` is low and no base is partly in. The modulus N is
    // odd. The exponent and R^2 modulo N (see the multiplier for R) are as long as it is.
    input logic [8:0]  digits_i,   // of 16 bits each
    input logic [15:0] inverse_i,  // -1 / N modulo 2^16
    input logic        modulus_write_i,
    input logic        exponent_write_i,
    input logic        r_squared_write_i,
    // verilator lint_off UNUSEDSIGNAL
    input logic [7:0]  key_index_i,  // 0 is the lowest digit
    // verilator lint_on UNUSEDSIGNAL
    input logic [15:0] key_digit_i,

    // A base comes in, and then its power goes out, each with the highest digit first.
    input  logic        in_valid_i,
    output logic        in_ready_o,
    input  logic [15:0] in_digit_i,
    output logic        out_valid_o,
    input  logic        out_ready_i,
    output logic [15:0] out_digit_o,
    output logic        busy_o
);
  generate
    if (MaxBits < 128 || MaxBits > 4096 || MaxBits % 128 != 0) begin : gen_check_bits
      initial $fatal(1, "MaxBits must be a multiple of 128, up to 4096");
    end
    if (Stages < 1 || Stages > 255) begin : gen_check_stages
      initial $fatal(1, "Stages must be from 1 to 255");
    end
  endgenerate

  localparam int MaxDigits = MaxBits / 16;
  localparam int KeyBits = $clog2(MaxDigits);
  localparam int NumberBits = $clog2(MaxDigits + 1);

  // The table of second operands. Slots 0 to 15 hold those powers of the base.
  localparam logic [4:0] SlotLastPower = 5'd15;
  localparam logic [4:0] SlotRunning = 5'd16;
  localparam logic [4:0] SlotRSquared = 5'd17;
  localparam int TableDigits = 18 * (MaxDigits + 1);
  localparam int TableBits = $clog2(TableDigits);

  function automatic logic [TableBits-1:0] slot_start(input logic [4:0] slot);
    // A shift and an addition where MaxDigits is a power of two, so that it takes no multiplier.
    slot_start = TableBits'(slot) * TableBits'(MaxDigits) + TableBits'(slot);
  endfunction

  // X is the running value: the first operand and the result of every multiplication.
  typedef enum logic [3:0] {
    Prepare,
    Load,        // X := base
    Enter,       // X := X R, the Montgomery form
    Tabulate,    // X := X base, 14 times
    One,         // X := R
    Window,      // X := X base^window
    Square,      // X := X X, 4 times
    Leave,       // X := X / R
    Compare,
    Deliver
  } step_e;

  step_e step_q;
  logic [2:0] wait_q;  // counts cycles, one-hot, until a multiplication starts or a digit is read
  logic [8:0] index_q;
  logic [KeyBits+1:0] window_index_q;
  logic [3:0] window_q;
  logic [1:0] squares_q;
  logic [4:0] target_slot_q, source_slot;
  logic [TableBits-1:0] source_start_q, target_start_q;
  logic walking_q, equal_q, is_modulus_q, done, last_digit;

  logic result_valid;
  // verilator lint_off UNUSEDSIGNAL
  logic [8:0] a_index, operand_index, result_index;
  // verilator lint_on UNUSEDSIGNAL
  logic [15:0] x_digit, table_digit, modulus_digit, exponent_digit, result_digit;

  modexp_multiplier #(
      .Stages(Stages),
      .MaxDigits(MaxDigits)
  ) multiplier (
      .clk_i,
      .rst_i,
      .start_i       (wait_q[2] && !walking_q),
      .done_o        (done),
      .digits_i,
      .inverse_i,
      .a_is_one_i    (step_q == One || step_q == Leave),
      .b_is_short_i  (step_q == Enter || step_q == One),
      .a_index_o     (a_index),
      .a_i           (x_digit),
      .index_o       (operand_index),
      .b_i           (table_digit),
      .n_i           (modulus_digit),
      .result_valid_o(result_valid),
      .result_index_o(result_index),
      .result_o      (result_digit)
  );

  // Until a base comes, X's extra digit is cleared.
  modexp_ram #(
      .Digits(MaxDigits + 1)
  ) running_value (
      .clk_i,
      .write_i      (result_valid || step_q == Prepare || step_q == Load),
      .write_index_i(result_valid ? result_index[NumberBits-1:0] : index_q[NumberBits-1:0]),
      .write_digit_i(result_valid ? result_digit : step_q == Load ? in_digit_i : 16'd0),
      .read_index_i (walking_q ? index_q[NumberBits-1:0] : a_index[NumberBits-1:0]),
      .read_digit_o (x_digit)
  );

  modexp_ram #(
      .Digits(TableDigits)
  ) operand_table (
      .clk_i,
      .write_i      (result_valid || r_squared_write_i),
      .write_index_i(result_valid ? target_start_q + TableBits'(result_index) :
                                    slot_start(SlotRSquared) + TableBits'(key_index_i)),
      .write_digit_i(result_valid ? result_digit : key_digit_i),
      .read_index_i (source_start_q + TableBits'(operand_index)),
      .read_digit_o (table_digit)
  );

  modexp_ram #(
      .Digits(MaxDigits)
  ) modulus (
      .clk_i,
      .write_i      (modulus_write_i),
      .write_index_i(key_index_i[KeyBits-1:0]),
      .write_digit_i(key_digit_i),
      .read_index_i (walking_q ? index_q[KeyBits-1:0] : operand_index[KeyBits-1:0]),
      .read_digit_o (modulus_digit)
  );

  modexp_ram #(
      .Digits(MaxDigits)
  ) exponent (
      .clk_i,
      .write_i      (exponent_write_i),
      .write_index_i(key_index_i[KeyBits-1:0]),
      .write_digit_i(key_digit_i),
      .read_index_i (window_index_q[KeyBits+1:2]),
      .read_digit_o (exponent_digit)
  );

  always_comb begin
    case (step_q)
      Enter, One: source_slot = SlotRSquared;
      Tabulate: source_slot = 5'd1;
      Window: source_slot = {1'b0, window_q};
      default: source_slot = SlotRunning;
    endcase
  end

  assign last_digit = index_q == '0;
  assign in_ready_o = step_q == Load;
  assign busy_o = step_q != Prepare && step_q != Load;

  always_ff @(posedge clk_i) begin
    window_q <= exponent_digit[{window_index_q[1:0], 2'd0}+:4];
    source_start_q <= slot_start(source_slot);
    target_start_q <= slot_start(target_slot_q);
    // Leaving Montgomery form gives at most N, and N itself stands for 0.
    equal_q <= x_digit == modulus_digit;
    out_digit_o <= is_modulus_q ? '0 : x_digit;
    wait_q <= {wait_q[1:0], done};

    case (step_q)
      Prepare: begin
        index_q <= digits_i;
        if (in_valid_i && index_q == digits_i) begin
          step_q  <= Load;
          index_q <= digits_i - 9'd1;
        end
      end
      Load:
      if (in_valid_i) begin
        index_q <= index_q - 9'd1;
        target_slot_q <= 5'd1;
        if (last_digit) begin
          step_q <= Enter;
          wait_q <= 3'b001;
        end
      end
      Enter, Tabulate:
      if (done) begin
        step_q <= Tabulate;
        target_slot_q <= target_slot_q + 5'd1;
        if (target_slot_q == SlotLastPower) begin
          step_q <= One;
          target_slot_q <= '0;
        end
      end
      One:
      if (done) begin
        step_q <= Window;
        target_slot_q <= SlotRunning;
        squares_q <= '0;
      end
      Window:
      if (done) begin
        window_index_q <= window_index_q - 1'b1;
        if (window_index_q == '0) step_q <= Leave;
        else step_q <= Square;
      end
      Square:
      if (done) begin
        squares_q <= squares_q + 2'd1;
        if (squares_q == 2'd3) step_q <= Window;
      end
      Leave:
      if (done) begin
        step_q <= Compare;
        index_q <= digits_i - 9'd1;
        {walking_q, is_modulus_q} <= 2'b11;
      end
      Compare:
      if (wait_q[2]) begin
        is_modulus_q <= is_modulus_q && equal_q;
        index_q <= last_digit ? digits_i - 9'd1 : index_q - 9'd1;
        wait_q <= 3'b001;
        if (last_digit) step_q <= Deliver;
      end
      default: begin
        if (wait_q[1]) out_valid_o <= 1'b1;
        if (out_valid_o && out_ready_i) begin
          {out_valid_o, walking_q} <= {1'b0, !last_digit};
          index_q <= index_q - 9'd1;
          if (last_digit) step_q <= Prepare;
          else wait_q <= 3'b001;
        end
      end
    endcase
    if (step_q == Enter) window_index_q <= (KeyBits + 2)'({digits_i - 9'd1, 2'b11});

    if (rst_i) begin
      step_q <= Prepare;
      {wait_q, walking_q, out_valid_o} <= '0;
    end
  end
endmodule
