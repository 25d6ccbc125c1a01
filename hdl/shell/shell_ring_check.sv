// Takes a descriptor's head apart, and lets it pass only if it is the next one and both its buffers
// are in the permitted range. Nothing passes after a bad one.
module shell_ring_check #(
    parameter int AddressBits = 32,
    parameter int CountBits = 9
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    input  logic [AddressBits-1:0] first_i,
    input  logic [  AddressBits:0] end_i,

    input  logic                   head_valid_i,
    output logic                   head_ready_o,
    input  logic [          127:0] head_i,

    output logic                   bad_descriptor_o,
    output logic                   checked_o,
    output logic [AddressBits-1:0] source_o,
    output logic [AddressBits-1:0] destination_o,
    output logic [           15:0] length_o
);
  `include "shell_registers.svh"

  localparam int Field = ShellRingAddressBits;
  localparam logic [Field-1:0] Usable = Field'((64'd1 << AddressBits) - 64'(ShellAlignment));

  logic [Field-1:0] source, destination;
  logic [15:0] length, stamp;
  assign {stamp, destination, length, source} = head_i;

  logic [CountBits-1:0] number_q;
  logic [AddressBits:0] source_end_q, destination_end_q;
  logic taken_q, summed_q, compared_q, well_formed_q, starts_inside_q, ends_inside_q, passes;

  assign passes = well_formed_q && starts_inside_q && ends_inside_q;

  always_ff @(posedge clk_i) begin
    if (head_ready_o) begin
      source_o <= AddressBits'(source & Usable);
      destination_o <= AddressBits'(destination & Usable);
      length_o <= length;
      well_formed_q <= ((source | destination) & ~Usable) == '0 &&
          stamp == (16'(ShellDescriptorValid) | 16'(number_q));
    end
    source_end_q <= {1'b0, source_o} + (AddressBits + 1)'(length_o);
    destination_end_q <= {1'b0, destination_o} + (AddressBits + 1)'(length_o);
    starts_inside_q <= source_o >= first_i && destination_o >= first_i;
    ends_inside_q <= source_end_q <= end_i && destination_end_q <= end_i;

    {taken_q, summed_q, compared_q} <= {head_valid_i && head_ready_o, taken_q, summed_q};
    checked_o <= compared_q && passes;
    bad_descriptor_o <= compared_q && !passes;
    if (head_valid_i) head_ready_o <= 1'b0;
    if (compared_q && passes) begin
      head_ready_o <= 1'b1;
      number_q <= number_q + 1'b1;
    end

    if (rst_i) begin
      {taken_q, summed_q, compared_q, checked_o, bad_descriptor_o, number_q} <= '0;
      head_ready_o <= 1'b1;
    end
  end
endmodule
