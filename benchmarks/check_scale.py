"""The processor time and peak memory of `allennlp-slu check`, up to a million rows."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "rows.csv")
        for rows in (10_000, 100_000, 1_000_000):
            with table.open("w") as file:
                file.write("text,intent\n")
                # A tenth of the rows repeat another.
                numbers = (number % (rows * 9 // 10) for number in range(rows))
                file.writelines(f"book seat {n} to [Oslo](city) now,i{n % 100}\n" for n in numbers)
            command = [Path(sys.executable).with_name("allennlp-slu"), "check", table]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit("check failed.")
            seconds = usage.ru_utime + usage.ru_stime
            print(f"{rows:>9,} rows  {seconds:5.1f} s  {usage.ru_maxrss / 1024:6.0f} MB")
