// Queues requests and runs them one after another, or halts. It owns the registers for that.
// The rings take their turn as one request, which lasts until they are empty.
module shell_control #(
    parameter int AddressBits = 32,
    parameter bit Rings = 0
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    output logic                   irq_o,

    input  logic                   write_i,
    input  logic [            9:0] address_i,
    input  logic [           31:0] data_i,
    output logic [           31:0] status_o,
    output logic                   irq_enable_o,
    output logic                   clear_counters_o,

    // The request at the head of the queue. It holds from `start_o` until `running_o` falls.
    output logic [AddressBits-1:0] source_o,
    output logic [AddressBits-1:0] destination_o,
    output logic [           23:0] in_length_o,
    output logic [           23:0] out_length_o,
    output logic [           15:0] command_o,
    output logic [            2:0] slot_o,
    output logic                   to_sink_o,
    output logic [            5:0] skip_o,

    input  logic                   ring_waits_i,
    output logic                   ring_o,          // it is the rings' turn; holds likewise

    output logic                   halted_o,
    output logic                   start_o,
    output logic                   running_o,
    output logic                   flush_o,         // between requests, with the bus quiet
    output logic                   reset_engines_o,
    input  logic                   done_i,
    input  logic                   bus_quiet_i,
    input  logic                   bus_error_i,
    input  logic                   bad_descriptor_i
);
  `include "shell_registers.svh"

  localparam int AlignBits = $clog2(ShellAlignment);
  localparam int KeptBits = AddressBits - AlignBits;
  localparam int SubmitBits = ShellSubmitSkip + ShellSubmitSkipBits;

  // Only the bits that reach the bus survive synthesis.
  // verilator lint_off UNUSEDSIGNAL
  logic [63:0] source_q, destination_q;
  // verilator lint_on UNUSEDSIGNAL
  logic [23:0] in_length_q, out_length_q;
  logic [SubmitBits-1:0] submitted;
  logic [KeptBits-1:0] source, destination;
  logic [ShellStatusPendingBits-1:0] pending_q;
  logic halted_q, draining_q, bus_error_q, bad_descriptor_q, event_q;
  logic abort_q, resume_q, acknowledge_q, submit_q, finished_q;
  logic control, push, pop, queued, idle, ring_is_next, unused_ready;

  assign control = write_i && address_i == ShellControl;

  always_ff @(posedge clk_i) begin
    if (write_i) begin
      case (address_i)
        ShellSource: source_q[31:0] <= data_i;
        ShellSource + 10'd1: source_q[63:32] <= data_i;
        ShellDestination: destination_q[31:0] <= data_i;
        ShellDestination + 10'd1: destination_q[63:32] <= data_i;
        ShellInLength: in_length_q <= data_i[23:0];
        ShellOutLength: out_length_q <= data_i[23:0];
        ShellInterrupt: irq_enable_o <= data_i[ShellInterruptEnable];
        default: ;
      endcase
    end
    // The port holds its data for the cycle after a write.
    submit_q <= write_i && address_i == ShellSubmit;
    abort_q <= control && data_i[ShellControlAbort];
    resume_q <= control && data_i[ShellControlResume];
    acknowledge_q <= control && data_i[ShellControlAcknowledge];
    clear_counters_o <= control && data_i[ShellControlClearCounters];
    if (rst_i) begin
      {source_q, destination_q, in_length_q, out_length_q} <= '0;
      {irq_enable_o, submit_q, abort_q, resume_q, acknowledge_q} <= '0;
      clear_counters_o <= 1'b1;
    end
  end

  assign push = submit_q && pending_q != ShellStatusPendingBits'(ShellQueueDepth);

  shell_fifo #(
      .Bits (2 * KeptBits + 2 * 24 + SubmitBits),
      .Depth(ShellQueueDepth)
  ) u_queue (
      .clk_i,
      .rst_i(halted_q),
      .in_valid_i(push),
      .in_ready_o(unused_ready),
      .in_data_i({
        source_q[AddressBits-1:AlignBits],
        destination_q[AddressBits-1:AlignBits],
        in_length_q,
        out_length_q,
        data_i[SubmitBits-1:0]
      }),
      .out_valid_o(queued),
      .out_ready_i(pop),
      .out_data_o({source, destination, in_length_o, out_length_o, submitted})
  );

  assign source_o = {source, {AlignBits{1'b0}}};
  assign destination_o = {destination, {AlignBits{1'b0}}};
  assign command_o = submitted[ShellSubmitCommand+:ShellSubmitCommandBits];
  assign slot_o = submitted[ShellSubmitSlot+:ShellSubmitSlotBits];
  assign to_sink_o = submitted[ShellSubmitSink];
  assign skip_o = submitted[ShellSubmitSkip+:ShellSubmitSkipBits];

  assign halted_o = halted_q;
  assign idle = !start_o && !running_o && !finished_q;
  assign ring_is_next = ring_waits_i && !queued;
  assign pop = finished_q && !ring_o;

  always_ff @(posedge clk_i) begin
    ring_o <= idle ? ring_is_next : ring_o && Rings;
    start_o <= (ring_o ? ring_is_next : queued) && !halted_q && idle;
    finished_q <= running_o && done_i;
    if (start_o) {running_o, flush_o} <= 2'b10;
    if (running_o && done_i) {running_o, flush_o} <= 2'b01;

    if (halted_q) pending_q <= '0;
    else if (push && !pop) pending_q <= pending_q + 1'b1;
    else if (pop && !push) pending_q <= pending_q - 1'b1;

    if (acknowledge_q) event_q <= 1'b0;
    if (finished_q) event_q <= 1'b1;
    irq_o <= event_q && irq_enable_o && !acknowledge_q;

    if (resume_q && !draining_q) {halted_q, bus_error_q, bad_descriptor_q, reset_engines_o} <= '0;
    if (draining_q && bus_quiet_i) begin
      draining_q <= 1'b0;
      {flush_o, reset_engines_o, event_q} <= '1;
    end
    if (bus_error_i) bus_error_q <= 1'b1;
    if (bad_descriptor_i) bad_descriptor_q <= 1'b1;
    if (abort_q || bus_error_i || bad_descriptor_i) begin
      {start_o, running_o, finished_q} <= '0;
      {halted_q, draining_q} <= '1;
    end

    // Halted, so that a driver cannot take a reset for the end of its requests.
    if (rst_i) begin
      {start_o, running_o, finished_q, draining_q, event_q, irq_o} <= '0;
      {bus_error_q, bad_descriptor_q} <= '0;
      {halted_q, flush_o, reset_engines_o} <= '1;
    end
  end

  assign status_o = 32'(pending_q) << ShellStatusPending | 32'(halted_q) << ShellStatusHalted |
      32'(draining_q) << ShellStatusDraining | 32'(bus_error_q) << ShellStatusBusError |
      32'(bad_descriptor_q) << ShellStatusBadDescriptor | 32'(event_q) << ShellStatusEvent;
endmodule
