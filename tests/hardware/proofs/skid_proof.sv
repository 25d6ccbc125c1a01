// Either form of the stage that all of a packet's beats cross: none is lost, doubled or passed.
module skid_proof (
    input logic clk_i, resets, in_valid_i, out_ready_i
);
  logic rst_i = 1;
  always_ff @(posedge clk_i) rst_i <= resets;

  for (genvar form = 0; form < 2; form++) begin : g_form
    logic in_ready_o, out_valid_o;
    logic [1:0] in_data_i, out_data_o, taken_q;

    shell_skid #(.Bits(2), .Alternates(form)) skid (.*);

    always_ff @(posedge clk_i) begin
      in_data_i <= rst_i ? '0 : in_data_i + 2'(in_valid_i && in_ready_o);
      taken_q <= rst_i ? '0 : taken_q + 2'(out_valid_o && out_ready_i);
    end

    always_comb begin
      if (!rst_i) assert (out_valid_o == (in_data_i != taken_q) && (in_ready_o || out_valid_o));
      if (!rst_i && out_valid_o) assert (out_data_o == taken_q);
    end
  end
endmodule
