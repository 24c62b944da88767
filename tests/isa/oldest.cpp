// Calls only the file that is built for the oldest processor.
bool is_right_on_x86_64();

int main() { return is_right_on_x86_64() ? 0 : 1; }
