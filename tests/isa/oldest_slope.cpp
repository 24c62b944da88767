// Calls only the tape's file that is built for the oldest processor.
double slope_on_x86_64(double at);

int main() { return slope_on_x86_64(2) == 12 ? 0 : 1; }
