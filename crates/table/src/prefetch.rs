//! Decompresses on a background thread while the caller parses.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

pub type ByteStream = Box<dyn Read + Send>;

const BLOCK_BYTES: usize = 256 << 10;

type Block = io::Result<Vec<u8>>;

/// Wraps `stream` in a prefetching reader. Spawns a thread only if the first block is full.
pub fn prefetch_stream(mut stream: ByteStream) -> io::Result<ByteStream> {
    let first_block = read_block(&mut stream)?;
    if first_block.len() == BLOCK_BYTES && rayon::current_num_threads() > 1 {
        stream = spawn_producer(|block_sender| block_sender.send_bytes(stream))?;
    }
    Ok(Box::new(Cursor::new(first_block).chain(stream)))
}

/// Runs `produce_bytes` on a new thread. The returned stream yields its bytes, then any error.
pub fn spawn_producer(
    produce_bytes: impl FnOnce(&BlockSender) -> io::Result<()> + Send + 'static,
) -> io::Result<ByteStream> {
    let (sender, receiver) = sync_channel(4);
    let block_sender = BlockSender(sender);
    std::thread::Builder::new().spawn(move || {
        produce_bytes(&block_sender).map_err(|error| block_sender.0.send(Err(error)))
    })?;
    Ok(Box::new(BlockReader { block: Cursor::default(), receiver }))
}

/// The sending half of the block channel.
pub struct BlockSender(SyncSender<Block>);

impl BlockSender {
    /// Sends `stream` block by block, until it ends or the receiver is dropped.
    pub fn send_bytes(&self, mut stream: impl Read) -> io::Result<()> {
        loop {
            let block = read_block(&mut stream)?;
            if block.is_empty() || self.0.send(Ok(block)).is_err() {
                return Ok(());
            }
        }
    }
}

fn read_block(stream: impl Read) -> Block {
    let mut block = Vec::with_capacity(BLOCK_BYTES);
    stream.take(BLOCK_BYTES as u64).read_to_end(&mut block)?;
    Ok(block)
}

struct BlockReader {
    block: Cursor<Vec<u8>>,
    receiver: Receiver<Block>,
}

impl Read for BlockReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.position() == self.block.get_ref().len() as u64
            && let Ok(block) = self.receiver.recv()
        {
            self.block = Cursor::new(block?);
        }
        self.block.read(buffer)
    }
}
