// Changes a stream's width by a power of two, low part first. A wide word that `in_last_i` cuts
// short is filled with zeros.
module shell_gearbox #(
    parameter int InBits  = 64,
    parameter int OutBits = 128
) (
    // verilator lint_off UNUSEDSIGNAL
    input  logic               clk_i,
    input  logic               rst_i,
    // verilator lint_on UNUSEDSIGNAL
    input  logic               in_valid_i,
    output logic               in_ready_o,
    input  logic [ InBits-1:0] in_data_i,
    input  logic               in_last_i,
    output logic               out_valid_o,
    input  logic               out_ready_i,
    output logic [OutBits-1:0] out_data_o,
    output logic               out_last_o
);
  localparam int Parts = InBits > OutBits ? InBits / OutBits : OutBits / InBits;

  genvar i;
  generate
    if (Parts == 1) begin : g_same
      assign out_valid_o = in_valid_i;
      assign in_ready_o  = out_ready_i;
      assign out_data_o  = in_data_i;
      assign out_last_o  = in_last_i;
    end else if (InBits > OutBits) begin : g_split
      logic [$clog2(Parts)-1:0] part_q;
      logic [OutBits-1:0] parts[Parts];

      for (i = 0; i < Parts; i++) begin : g_part
        assign parts[i] = in_data_i[i*OutBits+:OutBits];
      end
      assign out_valid_o = in_valid_i;
      assign in_ready_o  = out_ready_i && &part_q;
      assign out_data_o  = parts[part_q];
      assign out_last_o  = in_last_i && &part_q;

      always_ff @(posedge clk_i) begin
        if (rst_i) part_q <= '0;
        else if (out_valid_o && out_ready_i) part_q <= part_q + 1'b1;
      end
    end else begin : g_gather
      localparam int PartBits = $clog2(Parts);
      logic [PartBits-1:0] part_q;

      for (i = 0; i < Parts - 1; i++) begin : g_part
        logic [InBits-1:0] held_q;
        always_ff @(posedge clk_i) if (part_q == PartBits'(i)) held_q <= in_data_i;
        assign out_data_o[i*InBits+:InBits] =
            part_q > PartBits'(i) ? held_q : part_q == PartBits'(i) ? in_data_i : '0;
      end
      assign out_data_o[OutBits-1-:InBits] = &part_q ? in_data_i : '0;
      assign out_valid_o = in_valid_i && (&part_q || in_last_i);
      assign in_ready_o = out_ready_i || !(&part_q || in_last_i);
      assign out_last_o = in_last_i;

      always_ff @(posedge clk_i) begin
        if (rst_i) part_q <= '0;
        else if (in_valid_i && in_ready_o) part_q <= part_q + 1'b1;
      end
    end
  endgenerate
endmodule
