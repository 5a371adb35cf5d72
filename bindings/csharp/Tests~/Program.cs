using System;
using System.Linq;
using System.Reflection;

// Runs the tests, or with `siege` or `benchmark` as the first argument, that program.
internal static class Program
{
    private static void Main(string[] arguments)
    {
        switch (arguments.FirstOrDefault())
        {
            case "siege":
                Console.WriteLine(Siege.Play(arguments[1], arguments[2]));
                break;
            case "benchmark":
                Host.Run(arguments[1], arguments[2], arguments[3]);
                break;
            default:
                RunTests();
                break;
        }
    }

    /// <summary>Each public method of a kind of <see cref="Game"/> is a test, and gets a new one.</summary>
    private static void RunTests()
    {
        var kinds = typeof(Game).Assembly.GetTypes().Where(kind => kind.IsSubclassOf(typeof(Game)));
        var tests = kinds.SelectMany(kind => kind.GetMethods(BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly)).ToArray();
        Game.Expect(tests.Length > 0);
        foreach (var test in tests)
        {
            using var game = (Game)Activator.CreateInstance(test.DeclaringType);
            test.Invoke(game, null);
        }
        Console.WriteLine($"{tests.Length} tests of the C# package passed");
    }
}
