party_size: {type: number, once: true}
day: {type: date, once: true}
time: {type: time, once: true, between: ["11:30", "23:00"]}
dish: {type: list, file: dishes.txt}
