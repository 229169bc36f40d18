"""What every other package needs: errors, settings, money, times, arrays and the parallel map."""
