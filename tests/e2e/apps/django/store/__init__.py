"""A back office whose everyday words, such as order, email and payment, also name risky things."""
