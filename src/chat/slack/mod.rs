pub async fn run_socket_mode(_: std::sync::Arc<super::Chat>) {}
