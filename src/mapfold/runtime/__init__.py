"""What native code is made from: Python in the compiled subset, over a few intrinsics."""
