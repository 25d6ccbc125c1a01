// Changes a stream's width to any other, byte 0 first. Only a last word may be short, or even empty,
// and it is filled with zeros. The bytes cross in units that divide both widths.
module adapter_resize #(
    parameter int InBytes   = 16,
    parameter int OutBytes  = 4,
    parameter int UnitBytes = 4
) (
    input  logic                  clk_i,
    input  logic                  rst_i,
    input  logic                  in_valid_i,
    output logic                  in_ready_o,
    input  logic [ 8*InBytes-1:0] in_data_i,
    input  logic [           9:0] in_bytes_i,
    input  logic                  in_last_i,
    output logic                  out_valid_o,
    input  logic                  out_ready_i,
    output logic [8*OutBytes-1:0] out_data_o,
    output logic [           9:0] out_bytes_o,
    output logic                  out_last_o
);
  localparam int InUnits = InBytes / UnitBytes, OutUnits = OutBytes / UnitBytes;
  localparam int UnitBits = 8 * UnitBytes;

  // One bit for each unit: the next to be taken from the input, and to be filled in the output.
  logic [ InUnits-1:0] taking_q;
  logic [OutUnits-1:0] filling_q;
  logic [UnitBits-1:0] unit;
  logic [9:0] unit_bytes, filled_bytes;
  logic ends_word, closes_word, has_room, moves;

  always_comb begin
    unit = '0;
    unit_bytes = '0;
    ends_word = 1'b0;
    filled_bytes = '0;
    for (int i = 0; i < InUnits; i++) begin
      if (InUnits == 1 || taking_q[i]) begin
        unit = unit | in_data_i[i*UnitBits+:UnitBits];
        ends_word = ends_word || in_bytes_i <= 10'((i + 1) * UnitBytes);
        unit_bytes = unit_bytes | in_bytes_i - 10'(i * UnitBytes);
      end
    end
    for (int i = 0; i < OutUnits; i++) begin
      if (OutUnits == 1 || filling_q[i]) filled_bytes = filled_bytes | 10'(i * UnitBytes);
    end
  end

  assign has_room = !out_valid_o || out_ready_i;
  assign moves = in_valid_i && has_room;
  assign in_ready_o = has_room && ends_word;
  assign closes_word = filling_q[OutUnits-1] || (ends_word && in_last_i);

  always_ff @(posedge clk_i) begin
    if (has_room) out_valid_o <= in_valid_i && closes_word;
    if (moves) begin
      for (int i = 0; i < OutUnits; i++) begin
        if (filling_q[i] || filling_q[0]) out_data_o[i*UnitBits+:UnitBits] <= filling_q[i] ? unit : '0;
      end
      out_bytes_o <= ends_word && in_last_i ? filled_bytes + unit_bytes : 10'(OutBytes);
      out_last_o <= ends_word && in_last_i;
      taking_q <= ends_word ? InUnits'(1) : taking_q << 1;
      filling_q <= closes_word ? OutUnits'(1) : filling_q << 1;
    end
    if (rst_i) begin
      out_valid_o <= 1'b0;
      taking_q <= InUnits'(1);
      filling_q <= OutUnits'(1);
    end
  end
endmodule
