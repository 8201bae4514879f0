fn main() {
    montane_embed::build();
}
