// AES in ECB, CBC, CTR and GCM modes, on either block cipher.
//
// Every block goes through the cipher, while whatever the result is to be XORed with waits in a
// queue beside it, and in another what is to become of it. So packets with different keys and modes
// can follow one another closely. GCM hashes at the far end, associated data too.
module aes_engine #(
    parameter bit Pipelined = 0,
    parameter bit Key128 = 1,
    parameter bit Key192 = 1,
    parameter bit Key256 = 1,
    parameter bit Encrypt = 1,  // the forward cipher, which is all that CTR and GCM need
    parameter bit Decrypt = 1,
    parameter int GhashBits = 0,  // hashed in a cycle; 0 leaves GCM out
    parameter int BlockCycles = 0,  // slows the iterative cipher to this; 0 leaves it at full speed
    parameter int KeySlots = 0  // for packets from the rings; 0 takes none
) (
    `include "engine_socket.svh"
);
  `include "aes_registers.svh"
  `include "shell_registers.svh"

  localparam bit Gcm = GhashBits != 0;
  localparam int Keys = KeySlots == 0 ? 1 : KeySlots;

  generate
    if (Gcm && !Encrypt) begin : gen_check
      initial $fatal(1, "GCM needs the forward cipher");
    end
    if (Pipelined && BlockCycles != 0) begin : gen_check_pace
      initial $fatal(1, "BlockCycles slows only the iterative cipher");
    end
    if (Keys > 16 || Keys != 1 << $clog2(Keys)) begin : gen_check_slots
      initial $fatal(1, "KeySlots must be 0, 1, 2, 4, 8 or 16");
    end
  endgenerate

  assign id_o = AesId;
  assign features_o = 24'(Key128) << AesFeatureKey128 | 24'(Key192) << AesFeatureKey192 |
      24'(Key256) << AesFeatureKey256 | 24'(Encrypt) << AesFeatureEncrypt |
      24'(Decrypt) << AesFeatureDecrypt | 24'(Gcm) << AesFeatureGcm |
      24'(KeySlots) << AesFeatureKeySlots;

  // The command, decoded into registers: no input comes before the cycle after start_i.

  // verilator lint_off UNUSEDSIGNAL
  logic [15:0] command, packet_command;
  // verilator lint_on UNUSEDSIGNAL
  logic [1:0] mode, step;
  logic [2:0] setting, setting_q;  // the key's size and direction: asked for, and in the cipher
  logic [3:0] slot_q;
  logic for_packets, request_loads, decrypt, gcm;

  assign for_packets = KeySlots != 0 && (command_i & 16'(ShellPacketCommand)) != '0;
  assign command = for_packets ? packet_command : command_i;
  assign mode = command[AesCommandMode+:AesCommandModeBits];
  assign step = command[AesCommandStep+:AesCommandStepBits];
  assign decrypt = command[AesCommandDecrypt];
  assign gcm = Gcm && mode == AesCommandModeGcm;
  assign request_loads = start_i && !for_packets && step == AesCommandStepKey && !rst_i;
  assign setting = {
    command[AesCommandKeySize+:AesCommandKeySizeBits],
    decrypt && (mode == AesCommandModeEcb || mode == AesCommandModeCbc)
  };

  logic packets_q, request_loads_q, counts_q, cbc_encrypts_q, cbc_decrypts_q;
  logic data_step_q, key_step_q, hashes_q, encrypts_q, lengths_step_q, tagged_q;

  always_ff @(posedge clk_i) begin
    if (start_i || rst_i) packets_q <= for_packets && !rst_i;
    request_loads_q <= request_loads;
    slot_q <= KeySlots > 1 ? command[AesCommandKeySlot+:AesCommandKeySlotBits] : '0;
    counts_q <= Encrypt && (gcm ? step != AesCommandStepKey : mode == AesCommandModeCtr);
    cbc_encrypts_q <= Encrypt && mode == AesCommandModeCbc && !decrypt;
    cbc_decrypts_q <= Decrypt && mode == AesCommandModeCbc && decrypt;
    data_step_q <= step == AesCommandStepData;
    key_step_q <= step == AesCommandStepKey;
    lengths_step_q <= gcm && step == AesCommandStepLengths;
    hashes_q <= gcm && step != AesCommandStepKey;
    tagged_q <= gcm && step == AesCommandStepData;
    encrypts_q <= !decrypt;
  end

  // Packets

  logic [127:0] lengths;
  logic consumes, from_input, settles, takes_first, takes_second, packet_loads, selects;
  logic own_block, packet_text, makes_hash_key, closing, result;
  logic block_ready, in_flight;

  assign selects = settles && !in_flight && setting != setting_q;

  generate
    if (KeySlots != 0) begin : gen_packets
      aes_packets packets (
          .clk_i,
          .rst_i         (rst_i || (start_i && !for_packets)),
          .start_i,
          .in_valid_i,
          .consumes_o    (consumes),
          .passes_o      (from_input),
          .in_data_i,
          .in_last_i,
          .command_o     (packet_command),
          .lengths_o     (lengths),
          .settles_o     (settles),
          .settled_i     (setting == setting_q),
          .takes_first_o (takes_first),
          .takes_second_o(takes_second),
          .loads_key_o   (packet_loads),
          .in_flight_i   (in_flight),
          .own_block_o   (own_block),
          .text_o        (packet_text),
          .hash_key_o    (makes_hash_key),
          .closing_o     (closing),
          .result_o      (result),
          .block_ready_i (block_ready)
      );
    end else begin : gen_no_packets
      assign from_input = 1'b1;
      assign {consumes, packet_command, lengths, settles, takes_first, takes_second} = '0;
      assign {packet_loads, own_block, packet_text, makes_hash_key, closing, result} = '0;
    end
  endgenerate

  // Registers

  // Which of the four words from `base` are being written.
  function automatic logic [3:0] words_written(input logic write, input logic [9:0] address,
                                               input logic [9:0] base);
    words_written = write && address >> 2 == base >> 2 ? 4'd1 << address[1:0] : 4'd0;
  endfunction

  logic [255:0] key_q;
  logic [127:0] iv, hash, written;
  logic [7:0] key_words;
  logic [31:0] iv_word, hash_word;
  logic key_load;

  assign key_load = request_loads_q || packet_loads;
  assign written = takes_first || takes_second ? in_data_i : {4{reg_data_i}};
  assign key_words = {
    words_written(reg_write_i, reg_address_i, AesKey + 10'd4) | {4{takes_second && key_step_q}},
    words_written(reg_write_i, reg_address_i, AesKey) | {4{takes_first && key_step_q}}
  };
  assign iv_word = iv[32*reg_address_i[1:0]+:32];
  assign hash_word = hash[32*reg_address_i[1:0]+:32];

  always_ff @(posedge clk_i) begin
    for (int w = 0; w < 8; w++) if (key_words[w]) key_q[32*w+:32] <= written[32*(w%4)+:32];
    if (key_load || selects) setting_q <= setting;
    if (rst_i) setting_q <= '1;
    case (reg_address_i & ~10'd3)
      AesIv:   reg_data_o <= iv_word;
      AesHash: reg_data_o <= hash_word;
      AesTag:  reg_data_o <= Gcm ? hash_word ^ iv_word : '0;
      default: reg_data_o <= '0;
    endcase
  end

  // Into the cipher

  logic [127:0] cipher_in, cipher_out, chain;
  logic cipher_in_ready, cipher_out_valid, key_busy, may_enter, take, give;
  logic is_text, block_valid, masks_tag, chains_input, chains_output;
  // What becomes of the block that is leaving.
  logic delivers, chains, hashes, is_hash_key, is_result, is_tag;

  assign is_text = packets_q ? packet_text : data_step_q;
  assign block_valid = (from_input && in_valid_i) || own_block;
  assign masks_tag = packets_q ? result : lengths_step_q;

  // CBC encryption waits for the block before. The iterative cipher does so by itself, and its
  // result is chained as it leaves, which saves one cycle in every 12 to 16.
  always_ff @(posedge clk_i) begin
    may_enter <= !request_loads && !(Pipelined && cbc_encrypts_q && (take || (in_flight && !(give && chains))));
  end
  assign chain = !Pipelined && cipher_out_valid && chains ? cipher_out : iv;

  // The tag is masked with counter 1.
  assign cipher_in = makes_hash_key ? '0 :
      counts_q ? {masks_tag ? 32'h01000000 : iv[127:96], iv[95:0]} :
      cbc_encrypts_q ? in_data_i ^ chain : in_data_i;

  assign block_ready = cipher_in_ready && may_enter;
  assign in_ready_o = consumes || (from_input && block_ready);
  assign take = block_valid && block_ready;

  assign chains_input = take && cbc_decrypts_q && is_text;
  // Nothing else changes the chaining value while this block waits to leave.
  assign chains_output = cipher_out_valid && chains;

  // A key's first half passes through no register that can be read.
  aes_iv counter (
      .clk_i,
      .write_words_i(words_written(reg_write_i, reg_address_i, AesIv) |
                     {4{(takes_first && !key_step_q) || chains_input || chains_output}}),
      .write_data_i(reg_write_i ? {4{reg_data_i}} :
                    takes_first || cbc_decrypts_q ? in_data_i : cipher_out),
      .count_i(take && counts_q && is_text),
      .iv_o(iv)
  );

  // A slowed cipher keeps each result to itself until the block has had its cycles.
  logic computed, is_due;
  assign cipher_out_valid = computed && is_due;

  generate
    if (BlockCycles > 1) begin : gen_slowed
      localparam int Bits = $clog2(BlockCycles);
      logic [Bits-1:0] left_q;
      logic due_q;
      assign is_due = due_q;

      always_ff @(posedge clk_i) begin
        left_q <= take ? Bits'(BlockCycles - 2) : left_q - 1'b1;
        due_q  <= rst_i || (!take && (due_q || left_q == '0));
      end
    end else begin : gen_full_speed
      assign is_due = 1'b1;
    end
  endgenerate

  logic may_leave;

  aes_cipher #(
      .Pipelined(Pipelined),
      .Key128   (Key128),
      .Key192   (Key192),
      .Key256   (Key256),
      .Encrypt  (Encrypt),
      .Decrypt  (Decrypt),
      .KeySlots (Keys)
  ) cipher (
      .clk_i,
      .rst_i,
      .key_load_i   (key_load),
      .key_select_i (selects),
      .key_i        (key_q),
      .key_size_i   (setting[2:1]),
      .key_decrypt_i(setting[0]),
      .key_busy_o   (key_busy),
      .key_slot_i   (slot_q),
      .in_valid_i   (block_valid && may_enter),
      .in_ready_o   (cipher_in_ready),
      .in_data_i    (cipher_in),
      .out_valid_o  (computed),
      .out_ready_i  (may_leave && is_due),
      .out_data_o   (cipher_out)
  );

  // Beside the cipher

  localparam int QueueBits = Pipelined ? 5 : 1;
  logic [127:0] queued;
  logic [15:0] output_mask;  // the bytes that are hashed as they leave, and not as they came
  logic [3:0] queued_slot;
  logic [1:0] unused_flags;

  // CBC encryption and ECB queue zeros.
  aes_ring #(
      .AddressBits(QueueBits)
  ) queue (
      .clk_i,
      .rst_i,
      .push_i  (take),
      .data_i  (closing ? lengths : counts_q ? in_data_i : cbc_decrypts_q ? iv : 128'd0),
      .pop_i   (give),
      .data_o  (queued),
      .filled_o(in_flight)
  );

  // This queue's output is a register, since so much hangs on it.
  shell_fifo #(
      .Bits (6 + 16 + 4),
      .Depth(2 ** QueueBits)
  ) purposes (
      .clk_i,
      .rst_i,
      .in_valid_i(take),
      .in_ready_o(unused_flags[0]),
      .in_data_i({
        is_text || result,
        (cbc_encrypts_q && is_text) || (lengths_step_q && !packets_q),
        hashes_q && !result,
        Gcm && (packets_q ? makes_hash_key : key_step_q),
        result,
        result && tagged_q,
        is_text && encrypts_q ? ~(16'hffff << in_bytes_i) : 16'h0,
        slot_q
      }),
      .out_valid_o(unused_flags[1]),
      .out_ready_i(give),
      .out_data_o({
        delivers, chains, hashes, is_hash_key, is_result, is_tag, output_mask, queued_slot
      })
  );

  // Out of the cipher

  logic [127:0] text;
  logic hash_has_room, hash_busy, hash_allows;

  assign hash_allows = is_result ? !hash_busy : hash_has_room;
  assign may_leave = hash_allows && (out_ready_i || !delivers);
  assign give = cipher_out_valid && may_leave;
  assign text = cipher_out ^ queued;
  assign out_valid_o = cipher_out_valid && hash_allows && delivers;
  assign out_data_o = KeySlots == 0 || !is_result ? text : Gcm && is_tag ? cipher_out ^ hash : '0;

  assign setup_o = key_load || key_busy;
  assign busy_o = setup_o || in_flight || hash_busy;
  assign starved_o = in_ready_o;

  generate
    if (Gcm) begin : gen_gcm
      aes_authenticator #(
          .DigitBits(GhashBits),
          .KeySlots (Keys)
      ) authenticator (
          .clk_i,
          .rst_i,
          .slot_i       (queued_slot),
          .key_valid_i  (cipher_out_valid && is_hash_key),
          .key_i        (cipher_out),
          .in_valid_i   (give && hashes),
          .in_ready_o   (hash_has_room),
          .input_i      (queued),
          .output_i     (text),
          .output_mask_i(output_mask),
          .busy_o       (hash_busy),
          .clear_i      ((give && is_tag) || (start_i && for_packets)),
          .write_words_i(words_written(reg_write_i, reg_address_i, AesHash)),
          .write_data_i (reg_data_i),
          .hash_o       (hash)
      );
    end else begin : gen_no_gcm
      logic unused_purposes;
      assign unused_purposes = ^{hashes, is_hash_key, is_tag, output_mask, queued_slot};
      assign hash = '0;
      assign hash_has_room = 1'b1;
      assign hash_busy = 1'b0;
    end
  endgenerate
endmodule
