import asyncio

from mapfold.web.turns import Turns


def test_users_take_turns_and_a_cancelled_wait_gives_up_its_place():
    async def scene():
        turns, served, gate = Turns(1), [], asyncio.Event()

        async def job(name):
            async with turns.turn(name[0], name):
                served.append(name)
                await gate.wait()

        tasks = {name: asyncio.create_task(job(name)) for name in ["a1", "a2", "a3", "b1", "b2", "d1", "c1"]}
        await asyncio.sleep(0)
        tasks["d1"].cancel()
        await asyncio.sleep(0)
        foreseen = sorted(["a2", "a3", "b1", "b2", "c1"], key=turns.ahead_of)
        gate.set()
        await asyncio.wait(tasks.values())
        assert served == ["a1", *foreseen] == ["a1", "b1", "c1", "a2", "b2", "a3"]
        assert [turns.load_of(user) for user in "abcd"] == [0] * 4

    asyncio.run(scene())
