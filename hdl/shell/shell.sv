// What every design has around its engines: registers, a request queue, DMA or PIO, a sink,
// counters and perhaps rings. docs/reference/hardware.md describes it.
module shell #(
    parameter int Dma = 1,
    parameter int Rings = 0,
    parameter int Coherent = 0,
    parameter int AddressBits = 32,
    parameter int BusBits = 64,
    parameter int Slots = 1,
    parameter logic [63:0] BuildHash = 64'h0
) (
    // The other end of engine_socket.svh, with slot 0 in the low bits.
    output logic                 engine_rst_o,
    input  logic [  8*Slots-1:0] engine_id_i,
    input  logic [ 24*Slots-1:0] engine_features_i,
    output logic [    Slots-1:0] engine_reg_write_o,
    output logic [          9:0] engine_reg_address_o,
    output logic [         31:0] engine_reg_data_o,
    input  logic [ 32*Slots-1:0] engine_reg_data_i,
    output logic [    Slots-1:0] engine_start_o,
    output logic [         15:0] engine_command_o,
    output logic [         23:0] engine_out_length_o,
    input  logic [    Slots-1:0] engine_busy_i,
    input  logic [    Slots-1:0] engine_setup_i,
    input  logic [    Slots-1:0] engine_starved_i,
    output logic [    Slots-1:0] engine_in_valid_o,
    input  logic [    Slots-1:0] engine_in_ready_i,
    output logic [        127:0] engine_in_data_o,
    output logic [          4:0] engine_in_bytes_o,
    output logic                 engine_in_last_o,
    input  logic [    Slots-1:0] engine_out_valid_i,
    output logic [    Slots-1:0] engine_out_ready_o,
    input  logic [128*Slots-1:0] engine_out_data_i,

    `include "shell_ports.svh"
);
  `include "shell_registers.svh"

  localparam int WordBits = Dma != 0 ? BusBits : 32;
  // A word of a wider bus would hold the end of one transfer and the start of the next.
  localparam bit HasRings = Rings != 0 && Dma != 0 && BusBits <= 128;
  localparam logic [31:0] Config = 32'(Dma != 0) << ShellConfigDma |
      32'(HasRings) << ShellConfigRings | 32'(Coherent != 0) << ShellConfigCoherent |
      32'(BusBits / 8) << ShellConfigBusBytes | 32'(AddressBits) << ShellConfigAddressBits;

  generate
    if (BusBits != 32 && BusBits != 64 && BusBits != 128 && BusBits != 256) begin : g_check_bus
      initial $fatal(1, "BusBits must be 32, 64, 128 or 256");
    end
    if (AddressBits < 32 || AddressBits > 64) begin : g_check_address
      initial $fatal(1, "AddressBits must be 32 to 64");
    end
    if (Slots < 1 || Slots > ShellEnginesWords) begin : g_check_slots
      initial $fatal(1, "Slots must be 1 to 8");
    end
  endgenerate

  // Registers

  logic [2:0] window;
  logic [9:0] address;
  logic [31:0] write_data, read_data, own_data_q, counter_data, checksum, pio_data;
  logic [31:0] status, ring_status;
  logic [4:0] pio_room, pio_ready;
  logic irq_enable;
  logic [31:0] window_data[8], slot_identity[8];
  // Some of these serve only the DMA, only PIO, or slots that may be empty.
  // verilator lint_off UNUSEDSIGNAL
  logic [7:0] write;
  logic read;
  logic [AddressBits-1:0] source, destination;
  logic [WordBits/8-1:0] out_word_strobes;
  logic out_word_last, halted, in_free;
  logic reader_free, writer_free, writer_issue;
  // verilator lint_on UNUSEDSIGNAL

  shell_lite u_lite (
      .window_o(window),
      .address_o(address),
      .write_o(write),
      .write_data_o(write_data),
      .read_o(read),
      .read_data_i(read_data),
      .*
  );

  always_ff @(posedge clk_i) begin
    case (address)
      ShellIdentity: own_data_q <= ShellMagic;
      ShellConfig: own_data_q <= Config;
      ShellBuildHash: own_data_q <= BuildHash[31:0];
      ShellBuildHash + 10'd1: own_data_q <= BuildHash[63:32];
      ShellStatus:
      own_data_q <= status | ring_status | 32'(pio_room) << ShellStatusPioRoom |
          32'(pio_ready) << ShellStatusPioReady;
      ShellInterrupt: own_data_q <= 32'(irq_enable) << ShellInterruptEnable;
      ShellPioOut: own_data_q <= pio_data;
      ShellSinkChecksum: own_data_q <= checksum;
      default: own_data_q <= address[9:3] == ShellEngines[9:3] ? slot_identity[address[2:0]] : '0;
    endcase
  end

  // The shell's registers take the window of slot 0, whose loopback has none.
  assign read_data = window == '0 ? own_data_q | counter_data : window_data[window];
  assign engine_reg_write_o = write[Slots-1:0] & ~Slots'(1);
  assign engine_reg_address_o = address;
  assign engine_reg_data_o = write_data;

  // Requests

  logic [23:0] in_length, out_length;
  logic [15:0] command;
  logic [5:0] skip;
  logic [2:0] slot, ring_slot, request_slot, slot_q;
  logic [Slots-1:0] selected_q;
  logic to_sink, request_to_sink, start, running, flush, clear_counters;
  logic ring, ring_waits, bad_descriptor;
  logic in_done, out_done, engine_done, stored, bus_quiet, bus_error;

  shell_control #(
      .AddressBits(AddressBits),
      .Rings(HasRings)
  ) u_control (
      .clk_i,
      .rst_i,
      .irq_o,
      .write_i(write[0]),
      .address_i(address),
      .data_i(write_data),
      .status_o(status),
      .irq_enable_o(irq_enable),
      .clear_counters_o(clear_counters),
      .source_o(source),
      .destination_o(destination),
      .in_length_o(in_length),
      .out_length_o(out_length),
      .command_o(command),
      .slot_o(request_slot),
      .to_sink_o(request_to_sink),
      .skip_o(skip),
      .ring_waits_i(ring_waits),
      .ring_o(ring),
      .halted_o(halted),
      .start_o(start),
      .running_o(running),
      .flush_o(flush),
      .reset_engines_o(engine_rst_o),
      .done_i(ring ? !ring_waits : engine_done && stored),
      .bus_quiet_i(bus_quiet),
      .bus_error_i(bus_error),
      .bad_descriptor_i(bad_descriptor)
  );

  assign slot = ring ? ring_slot : request_slot;
  assign to_sink = request_to_sink && !ring;
  assign engine_command_o = ring ? 16'(ShellPacketCommand) : command;
  assign engine_out_length_o = out_length;

  // The rings. A request is one transfer each way, and the rings make many.

  logic beat_valid, beat_is_head, head_ready;
  logic in_start, in_is_head, out_start;
  logic [15:0] ring_out_length;
  logic [16:0] ring_in_length;
  // verilator lint_off UNUSEDSIGNAL
  logic read_start, write_start;
  logic [15:0] ring_read_length, ring_write_length;
  logic [AddressBits-1:0] read_address, write_address;
  logic [7:0] out_address;
  // verilator lint_on UNUSEDSIGNAL

  generate
    if (HasRings) begin : g_rings
      shell_ring #(
          .AddressBits(AddressBits)
      ) u_ring (
          .clk_i,
          .halted_i(halted),
          .running_i(ring && running),
          .waits_o(ring_waits),
          .bad_descriptor_o(bad_descriptor),
          .write_i(write[0]),
          .address_i(address),
          .data_i(write_data),
          .status_o(ring_status),
          .slot_o(ring_slot),
          .read_free_i(reader_free),
          .read_start_o(read_start),
          .read_address_o(read_address),
          .read_length_o(ring_read_length),
          .in_free_i(in_free),
          .in_start_o(in_start),
          .in_length_o(ring_in_length),
          .in_is_head_o(in_is_head),
          .head_valid_i(beat_valid && beat_is_head),
          .head_ready_o(head_ready),
          .head_i(engine_in_data_o),
          .out_free_i(out_done),
          .out_start_o(out_start),
          .out_address_o(out_address),
          .out_length_o(ring_out_length),
          .write_free_i(writer_free),
          .write_start_o(write_start),
          .write_address_o(write_address),
          .write_length_o(ring_write_length),
          .burst_issued_i(writer_issue),
          .burst_written_i(m_axi_bvalid),
          .bus_error_i(bus_error)
      );
    end else begin : g_no_rings
      assign {ring_waits, bad_descriptor, ring_status, ring_slot, head_ready, in_is_head} = '0;
      assign {read_start, read_address, ring_read_length, in_start, ring_in_length} = '0;
      assign {out_start, out_address, ring_out_length} = '0;
      assign {write_start, write_address, ring_write_length} = '0;
    end
  endgenerate

  // The selected engine

  logic in_valid, in_ready, out_valid, out_ready;
  logic [127:0] slot_output[8];

  always_ff @(posedge clk_i) begin
    slot_q <= slot;
    selected_q <= Slots'(1) << slot;
  end

  genvar i;
  generate
    for (i = 0; i < 8; i++) begin : g_slot
      if (i < Slots) begin : g_filled
        assign window_data[i] = engine_reg_data_i[32*i+:32];
        assign slot_identity[i] = {engine_features_i[24*i+:24], engine_id_i[8*i+:8]};
        assign slot_output[i] = engine_out_data_i[128*i+:128];
      end else begin : g_empty
        assign window_data[i] = '0;
        assign slot_identity[i] = '0;
        assign slot_output[i] = '0;
      end
    end
  endgenerate

  assign engine_start_o = start ? selected_q : '0;
  assign engine_in_valid_o = in_valid ? selected_q : '0;
  assign engine_out_ready_o = out_ready && running ? selected_q : '0;
  assign in_valid = beat_valid && !beat_is_head;
  assign in_ready = |(engine_in_ready_i & selected_q);
  assign out_valid = |(engine_out_valid_i & selected_q) && running;
  assign engine_done = in_done && out_done && !(|(engine_busy_i & selected_q));

  // Streams

  logic in_word_valid, in_word_ready, out_word_valid, out_word_ready;
  logic [WordBits-1:0] in_word, out_word;
  logic [4:0] out_bytes, sink_bytes;

  shell_input #(
      .WordBits(WordBits),
      .Chained (HasRings)
  ) u_input (
      .clk_i,
      .rst_i(flush),
      .start_i(start || in_start),
      .length_i(ring ? 24'(ring_in_length) : in_length),
      .aside_i(ring && in_is_head),
      .free_o(in_free),
      .done_o(in_done),
      .word_valid_i(in_word_valid),
      .word_ready_o(in_word_ready),
      .word_data_i(in_word),
      .beat_valid_o(beat_valid),
      .beat_ready_i(beat_is_head ? head_ready : in_ready),
      .beat_data_o(engine_in_data_o),
      .beat_bytes_o(engine_in_bytes_o),
      .beat_last_o(engine_in_last_o),
      .beat_aside_o(beat_is_head)
  );

  shell_output #(
      .WordBits(WordBits),
      .Chained (HasRings)
  ) u_output (
      .clk_i,
      .rst_i(flush),
      .start_i(start || out_start),
      .length_i(ring ? 24'(ring_out_length) : out_length),
      .to_sink_i(to_sink),
      .skip_i(skip),
      .done_o(out_done),
      .beat_valid_i(out_valid),
      .beat_ready_o(out_ready),
      .beat_data_i(slot_output[slot_q]),
      .word_valid_o(out_word_valid),
      .word_ready_i(out_word_ready),
      .word_data_o(out_word),
      .word_strobes_o(out_word_strobes),
      .word_last_o(out_word_last),
      .clear_i(clear_counters),
      .moved_bytes_o(out_bytes),
      .sink_bytes_o(sink_bytes),
      .checksum_o(checksum)
  );

  shell_counters u_counters (
      .clk_i,
      .clear_i(clear_counters),
      .bytes_in_i(in_valid && in_ready ? engine_in_bytes_o : 5'd0),
      .bytes_out_i(out_bytes),
      .sink_bytes_i(sink_bytes),
      .active_i(start || running),
      .setup_i(start || |(engine_setup_i & selected_q)),
      .output_stall_i((out_valid && !out_ready) || (engine_done && !stored && !ring)),
      .input_stall_i(|(engine_starved_i & selected_q) && (ring || !in_done) && !in_valid),
      .address_i(address),
      .data_o(counter_data)
  );

  // The way to memory

  // Incrementing bursts of whole words, to normal memory that may be buffered. It is cached only
  // through a coherent port, so that the CPU finds the output in its outer cache.
  localparam logic [3:0] Caching = Coherent != 0 ? 4'b1111 : 4'b0011;
  localparam logic [12:0] BurstKind = {1'b0, 3'($clog2(BusBits / 8)), 2'b01, Caching, 3'b000};
  assign {m_axi_arid, m_axi_arsize, m_axi_arburst, m_axi_arcache, m_axi_arprot} = BurstKind;
  assign {m_axi_awid, m_axi_awsize, m_axi_awburst, m_axi_awcache, m_axi_awprot} = BurstKind;
  assign m_axi_rready = 1'b1;
  assign m_axi_bready = 1'b1;

  generate
    if (Dma != 0) begin : g_dma
      logic reader_quiet, writer_quiet;
      localparam int Shift = $clog2(BusBits / 8);

      shell_reader #(
          .BusBits(BusBits),
          .AddressBits(AddressBits)
      ) u_reader (
          .flush_i(flush),
          .start_i(start || read_start),
          .address_i(ring ? read_address : source),
          .length_i(ring ? 24'(ring_read_length) : in_length),
          .enable_i(running),
          .quiet_o(reader_quiet),
          .free_o(reader_free),
          .word_valid_o(in_word_valid),
          .word_ready_i(in_word_ready),
          .word_data_o(in_word),
          .*
      );

      shell_writer #(
          .BusBits(BusBits),
          .AddressBits(AddressBits)
      ) u_writer (
          .flush_i(flush),
          .start_i(start || write_start),
          .address_i(ring ? write_address : destination),
          .length_i(ring ? 24'(ring_write_length) : out_length),
          .enable_i(running),
          .quiet_o(writer_quiet),
          .free_o(writer_free),
          .issue_o(writer_issue),
          .word_start_i(start || out_start),
          .word_position_i(ring ? 4'(out_address >> Shift) : destination[Shift+:4]),
          .word_valid_i(out_word_valid),
          .word_ready_o(out_word_ready),
          .word_data_i(out_word),
          .word_strobes_i(out_word_strobes),
          .word_last_i(out_word_last),
          .*
      );

      assign stored = (writer_quiet && writer_free) || to_sink;
      assign bus_quiet = reader_quiet && writer_quiet;
      assign bus_error = (m_axi_rvalid && m_axi_rresp[1]) || (m_axi_bvalid && m_axi_bresp[1]);
      assign {pio_room, pio_ready, pio_data} = '0;
    end else begin : g_pio
      logic [4:0] room;

      shell_pio #(
          .Words(ShellPioWords)
      ) u_pio (
          .clk_i,
          .flush_i(flush),
          .put_i(write[0] && address == ShellPioIn),
          .put_data_i(write_data),
          .room_o(room),
          .take_i(read && window == '0 && address == ShellPioOut),
          .take_data_o(pio_data),
          .ready_o(pio_ready),
          .in_valid_o(in_word_valid),
          .in_ready_i(in_word_ready),
          .in_data_o(in_word),
          .out_valid_i(out_word_valid),
          .out_ready_o(out_word_ready),
          .out_data_i(out_word)
      );

      assign pio_room = running ? room : '0;
      assign stored = pio_ready == '0;
      assign bus_quiet = 1'b1;
      assign {bus_error, reader_free, writer_free, writer_issue} = '0;
      assign {m_axi_araddr, m_axi_arlen, m_axi_arvalid} = '0;
      assign {m_axi_awaddr, m_axi_awlen, m_axi_awvalid} = '0;
      assign {m_axi_wdata, m_axi_wstrb, m_axi_wlast, m_axi_wvalid} = '0;
    end
  endgenerate
endmodule
