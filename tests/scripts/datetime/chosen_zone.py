# TZ and tzset() choose the local zone.
import os
import time
from datetime import datetime

for value in "Asia/Tokyo", ":America/New_York", "XST+5XDT,M3.2.0,M11.1.0", "<+0330>-3:30", "UTC", "Nowhere":
    os.environ = {"TZ": value}
    os.putenv("TZ", value)
    time.tzset()
    print(time.tzname, time.timezone, time.altzone, time.daylight, time.strftime("%H:%M %Z", time.localtime(1.72e9)))
    print(datetime.fromtimestamp(1.7e9), datetime(2024, 7, 1).timestamp(), datetime(2024, 7, 1).astimezone())
