// A stage of a stream that no path crosses either way. It holds two words.
module shell_skid #(
    parameter int Bits = 128,
    // The words take two registers in turn, with a choice between them at the output. Then
    // `out_ready_i` reaches no bit of data, which in a large design would set the clock.
    parameter bit Alternates = 0
) (
    input  logic            clk_i,
    input  logic            rst_i,
    input  logic            in_valid_i,
    output logic            in_ready_o,
    input  logic [Bits-1:0] in_data_i,
    output logic            out_valid_o,
    input  logic            out_ready_i,
    output logic [Bits-1:0] out_data_o
);
  logic advances;
  assign advances = !out_valid_o || out_ready_i;

  always_ff @(posedge clk_i) begin
    out_valid_o <= !rst_i && (!advances || in_valid_i || !in_ready_o);
    in_ready_o  <= rst_i || advances || (in_ready_o && !in_valid_i);
  end

  generate
    if (Alternates) begin : g_alternating
      logic [Bits-1:0] even_q, odd_q;
      logic fills_odd_q, shows_odd_q;

      assign out_data_o = shows_odd_q ? odd_q : even_q;

      always_ff @(posedge clk_i) begin
        if (in_ready_o && !fills_odd_q) even_q <= in_data_i;
        if (in_ready_o && fills_odd_q) odd_q <= in_data_i;
        fills_odd_q <= !rst_i && fills_odd_q != (in_valid_i && in_ready_o);
        shows_odd_q <= !rst_i && shows_odd_q != (out_valid_o && out_ready_i);
      end
    end else begin : g_registered
      logic [Bits-1:0] spare_q;

      always_ff @(posedge clk_i) begin
        if (in_ready_o) spare_q <= in_data_i;
        if (advances) out_data_o <= in_ready_o ? in_data_i : spare_q;
      end
    end
  endgenerate
endmodule
