// Hands its input back. It is in slot 0 of every design, to test and time the shell alone.
module loopback_engine (
    `include "engine_socket.svh"
);
  `include "loopback_registers.svh"

  assign id_o = LoopbackId;
  assign features_o = '0;
  assign reg_data_o = '0;

  assign busy_o = 1'b0;
  assign setup_o = 1'b0;
  assign starved_o = in_ready_o;

  assign in_ready_o = out_ready_i;
  assign out_valid_o = in_valid_i;
  assign out_data_o = in_data_i;
endmodule
