// What joins the shell to its engines in the generated top level, named as the shell's ports are.
logic engine_rst_o, engine_in_last_o;
logic [9:0] engine_reg_address_o;
logic [31:0] engine_reg_data_o;
logic [15:0] engine_command_o;
logic [23:0] engine_out_length_o;
logic [127:0] engine_in_data_o;
logic [4:0] engine_in_bytes_o;
logic [Slots-1:0] engine_reg_write_o, engine_start_o, engine_in_valid_o, engine_out_ready_o;
logic [Slots-1:0] engine_busy_i, engine_setup_i, engine_starved_i;
logic [Slots-1:0] engine_in_ready_i, engine_out_valid_i;
logic [8*Slots-1:0] engine_id_i;
logic [24*Slots-1:0] engine_features_i;
logic [32*Slots-1:0] engine_reg_data_i;
logic [128*Slots-1:0] engine_out_data_i;
