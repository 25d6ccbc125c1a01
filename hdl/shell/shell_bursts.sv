// Drives one AXI address channel. A burst ends at the next multiple of 16 words, so it suits an
// AXI3 port and cannot cross 4 KiB. It is issued only against credit for all its words, so the
// data channels never wait for the engine.
module shell_bursts #(
    parameter int BusBits = 64,
    parameter int AddressBits = 32,
    parameter int FirstCredit = 0
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    input  logic                   flush_i,   // takes the credit back to `FirstCredit`
    input  logic                   start_i,
    // verilator lint_off UNUSEDSIGNAL
    input  logic [AddressBits-1:0] address_i,
    // verilator lint_on UNUSEDSIGNAL
    input  logic [           23:0] length_i,  // rounded up to whole words and whole beats
    input  logic                   enable_i,
    input  logic                   credit_i,
    input  logic                   retire_i,  // a burst has had its last response
    output logic                   issue_o,
    output logic                   quiet_o,   // no burst is under way
    output logic                   free_o,    // every burst has been issued, so the next start may come

    output logic                   valid_o,
    input  logic                   ready_i,
    output logic [AddressBits-1:0] address_o,
    output logic [            7:0] len_o
);
  localparam int Shift = $clog2(BusBits / 8);
  localparam int UnitShift = Shift > 4 ? Shift : 4;
  localparam int WordAddressBits = AddressBits - Shift;
  localparam int LeftBits = 25 - Shift;

  logic [WordAddressBits-1:0] address_q;
  logic [LeftBits-1:0] left_q, units;
  logic [8:0] credit_q;
  logic [4:0] words_q, to_boundary;
  // At most sixteen. Eight would leave a PCIe link idle for part of each round trip.
  logic [4:0] under_way_q;
  logic planned_q, credited_q, issued_q, none_left_q;

  assign units = LeftBits'(length_i[23:UnitShift]) + LeftBits'(length_i[UnitShift-1:0] != '0);
  assign to_boundary = 5'd16 - {1'b0, address_q[3:0]};

  assign issue_o = issued_q;
  assign quiet_o = under_way_q == '0 && !valid_o;
  assign free_o = none_left_q;
  assign address_o = {address_q, {Shift{1'b0}}};
  assign len_o = {4'h0, words_q[3:0] - 4'd1};

  always_ff @(posedge clk_i) begin
    issued_q <= 1'b0;
    if (valid_o) begin
      if (ready_i) begin
        valid_o <= 1'b0;
        planned_q <= 1'b0;
        address_q <= {address_q[WordAddressBits-1:4] + 1'b1, 4'h0};
        left_q <= left_q - LeftBits'(words_q);
      end
    end else if (!planned_q) begin
      planned_q <= left_q != '0;
      words_q <= left_q[LeftBits-1:4] == '0 && left_q[4:0] < to_boundary ? left_q[4:0] : to_boundary;
    end else if (enable_i && credit_q >= {4'b0, words_q} && !under_way_q[4]) begin
      valid_o  <= 1'b1;
      issued_q <= 1'b1;
    end

    none_left_q <= left_q == '0;
    credited_q <= credit_i;
    credit_q <= credit_q + {8'b0, credited_q} - (issued_q ? {4'b0, words_q} : 9'd0);
    under_way_q <= under_way_q + {4'b0, issued_q} - {4'b0, retire_i};

    if (start_i) begin
      address_q <= address_i[AddressBits-1:Shift];
      left_q <= units << (UnitShift - Shift);
      none_left_q <= length_i == '0;
      planned_q <= 1'b0;
    end
    if (flush_i) begin
      credited_q <= 1'b0;
      credit_q <= 9'(FirstCredit);
    end
    if (rst_i) begin
      valid_o <= 1'b0;
      issued_q <= 1'b0;
      under_way_q <= '0;
    end
  end
endmodule
