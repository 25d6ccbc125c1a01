// What the driver says of a message, and how far its input has come. Byte 0 is bits 7:0.
module adapter_message #(
    parameter int KeyWords = 4,
    parameter int IvWords = 4,
    parameter int ResultWords = 4
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    input  logic                      reg_write_i,
    input  logic [               9:0] reg_address_i,
    input  logic [              31:0] reg_data_i,
    output logic [              31:0] reg_data_o,
    input  logic                      start_i,
    output logic                      busy_o,
    input  logic                      in_valid_i,
    output logic                      in_ready_o,
    input  logic [               4:0] in_bytes_i,

    output logic [   32*KeyWords-1:0] key_o,
    output logic [    32*IvWords-1:0] iv_o,
    output logic [32*ResultWords-1:0] tag_o,
    input  logic [32*ResultWords-1:0] result_i,
    output logic [              47:0] length_o,
    output logic [              15:0] associated_length_o,
    output logic [               3:0] algorithm_o,
    output logic                      decrypt_o,
    output logic                      key_is_new_o,
    input  logic                      key_is_loaded_i,

    output logic                      core_reset_o,
    output logic                      begin_o,
    input  logic                      end_i,
    output logic                      associated_valid_o,
    input  logic                      associated_ready_i,
    output logic                      associated_last_o,
    output logic                      text_valid_o,
    input  logic                      text_ready_i,
    output logic                      text_last_o,
    output logic                      all_in_o
);
  `include "described_registers.svh"

  // As long as Xilinx asks for its AXI cores.
  localparam logic [4:0] ResetCycles = 5'd16;

  logic [47:0] text_left_q;
  logic [15:0] associated_left_q;
  logic [ 4:0] reset_left_q;
  logic armed_q, started_q, running_q, associated_due_q, text_due_q;

  assign associated_valid_o = in_valid_i && running_q && associated_due_q;
  assign associated_last_o = associated_left_q == 16'(in_bytes_i);
  assign text_valid_o = in_valid_i && running_q && !associated_due_q;
  assign text_last_o = text_left_q == 48'(in_bytes_i);
  assign in_ready_o = running_q && (associated_due_q ? associated_ready_i : text_ready_i);
  assign all_in_o = !associated_due_q && !text_due_q;
  assign busy_o = (started_q || running_q) && all_in_o;
  assign begin_o = started_q && !core_reset_o;

  always_ff @(posedge clk_i) begin
    if (associated_valid_o && associated_ready_i) begin
      associated_left_q <= associated_left_q - 16'(in_bytes_i);
      associated_due_q  <= !associated_last_o;
    end
    if (text_valid_o && text_ready_i) begin
      text_left_q <= text_left_q - 48'(in_bytes_i);
      text_due_q  <= !text_last_o;
    end
    if (start_i && armed_q) {armed_q, started_q} <= 2'b01;
    if (end_i) running_q <= 1'b0;
    if (begin_o) {started_q, running_q} <= 2'b01;
    if (key_is_loaded_i) key_is_new_o <= 1'b0;

    reg_data_o <= '0;
    for (int i = 0; i < ResultWords; i++) begin
      if (reg_address_i == DescribedResult + 10'(i)) reg_data_o <= result_i[32*i+:32];
    end
    if (reg_write_i) begin
      if (reg_address_i == DescribedKey) {key_is_new_o, key_o} <= {1'b1, {32 * KeyWords{1'b0}}};
      for (int i = 0; i < KeyWords; i++) begin
        if (reg_address_i == DescribedKey + 10'(i)) key_o[32*i+:32] <= reg_data_i;
      end
      for (int i = 0; i < IvWords; i++) begin
        if (reg_address_i == DescribedIv + 10'(i)) iv_o[32*i+:32] <= reg_data_i;
      end
      for (int i = 0; i < ResultWords; i++) begin
        if (reg_address_i == DescribedTag + 10'(i)) tag_o[32*i+:32] <= reg_data_i;
      end
      if (reg_address_i == DescribedLength) length_o <= 48'(reg_data_i);
      if (reg_address_i == DescribedLength + 10'd1) length_o[47:32] <= reg_data_i[15:0];
      if (reg_address_i == DescribedBegin) begin
        associated_length_o <= reg_data_i[DescribedBeginAssociated+:DescribedBeginAssociatedBits];
        associated_left_q <= reg_data_i[DescribedBeginAssociated+:DescribedBeginAssociatedBits];
        associated_due_q <= reg_data_i[DescribedBeginAssociated+:DescribedBeginAssociatedBits] != '0;
        algorithm_o <= reg_data_i[DescribedBeginAlgorithm+:DescribedBeginAlgorithmBits];
        decrypt_o <= reg_data_i[DescribedBeginDecrypt];
        text_left_q <= length_o;
        text_due_q <= length_o != '0;
        {armed_q, running_q} <= 2'b10;
      end
    end

    core_reset_o <= rst_i || reset_left_q != '0;
    if (reset_left_q != '0) reset_left_q <= reset_left_q - 1'b1;
    if (rst_i) begin
      reset_left_q <= ResetCycles;
      {armed_q, started_q, running_q, key_is_new_o} <= 4'b0001;
    end
  end
endmodule
