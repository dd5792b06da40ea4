//! The `linewatch` program.

/// Delivery makes many small allocations, on which glibc's allocator spends a third of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    linewatch::cli::main()
}
